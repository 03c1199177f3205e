"""Word a trend, in the same way for the terminal, Markdown and the page."""

from collections.abc import Sequence
from typing import NamedTuple

from codedefect.base.wording import counted, listed, percent
from codedefect.records.trend import COMPLEX, FolderMove, FunctionMove, Quarter, Trend
from codedefect.reports import phrases

_MAX_PARTS = 3
_NOTABLE_SHARE = 0.01


class Column(NamedTuple):
    title: str
    values: Sequence[float | None]
    is_share: bool = False

    @property
    def cells(self) -> list[str]:
        return ["-" if x is None else f"{x:.1%}" if self.is_share else f"{x:,}" for x in self.values]


def columns(trend: Trend) -> list[Column]:
    """The first three are about activity, and the rest about the code."""
    quarters = trend.quarters
    return [
        Column("Changes", [quarter.changes for quarter in quarters]),
        Column("Fixes", [quarter.fixes for quarter in quarters]),
        Column("Fix share", [quarter.fix_share for quarter in quarters], is_share=True),
        Column("Lines", [quarter.code.lines for quarter in quarters]),
        Column("Complex", [quarter.code.complex_share for quarter in quarters], is_share=True),
        Column("Findings", [quarter.findings for quarter in quarters]),
    ]


def headline(trend: Trend) -> list[str]:
    now, earlier = trend.quarters[-1], [quarter for quarter in trend.quarters[:-1] if quarter.code.lines]
    earlier = [quarter for quarter in earlier if quarter.commit != now.commit]
    if not now.code.lines:
        return ["HEAD has no product code in these paths."]
    findings = f"{counted(now.findings, 'finding')} on code metrics"
    state = f"{now.code.complex_share:.1%} of the code is in complex functions, with {findings}"
    thens = [
        f"{then.code.complex_share:.1%} and {then.findings:,} at the end of {then.name}"
        for then in {quarter.name: quarter for quarter in (*earlier[-1:], *earlier[:1])}.values()
    ]
    verdict = [_verdict(earlier[0], now)] if earlier else []
    return [*verdict, state + f", against {', and '.join(thens)}" * bool(thens) + "."]


def _verdict(then: Quarter, now: Quarter) -> str:
    difference = now.code.complex_share - then.code.complex_share
    if abs(difference) < _NOTABLE_SHARE:
        return f"The code is about as complex as in {then.name}."
    return f"The code has become {'more complex' if difference > 0 else 'simpler'} since {then.name}."


def key(trend: Trend) -> str:
    return (
        f"Up to {phrases.date(trend.time)}. Changes and fixes show activity; the rest measures the code at the "
        f"quarter's end. Complex is the share of lines in functions with a cyclomatic complexity above {COMPLEX}."
    )


def function_cells(move: FunctionMove) -> tuple[str, str, str]:
    """Return the complexity before and after, when it changed, and why."""
    after = " + ".join(map(str, [move.after, *(value for _, value in move.parts[:1])])) + " + …" * (len(move.parts) > 1)
    values = f"{move.before or 'new'} → {after}" + f" (now {move.now})" * (move.now != move.after)
    when = move.first_quarter + f" to {move.last_quarter}" * (move.last_quarter != move.first_quarter)
    parts = listed([f"{name.rpartition('.')[2]} ({value})" for name, value in move.parts], _MAX_PARTS)
    how = f"in {phrases.fix_line(move.cause)}" if move.cause else f"over {counted(move.changes, 'change')} to its file"
    return values, when, f"{parts} split off, " * bool(parts) + how


def folder_cells(move: FolderMove) -> tuple[str, str]:
    before, after = move.before, move.after
    lines = f"{before.complex_lines:,} → {counted(after.complex_lines, 'complex line')}"
    shares = f"{percent(before.complex_share)} → {percent(after.complex_share)}"
    return shares, f"{lines}; most of all {move.main_file} ({move.main_lines:+,})"


def function_lists(trend: Trend) -> dict[str, list[FunctionMove]]:
    return {"Functions that got better": trend.better_functions, "Functions that got worse": trend.worse_functions}


def folder_lists(trend: Trend) -> dict[str, list[FolderMove]]:
    return {"Folders that got better": trend.better_folders, "Folders that got worse": trend.worse_folders}
