"""The reports of `codedefect trend`, for a terminal, as Markdown or as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from codedefect.base.wording import counted, listed, percent
from codedefect.pipelines.trend.record import COMPLEX, CodeState, FolderMove, FunctionMove, Trend
from codedefect.reports import View, json, markdown, phrases
from codedefect.reports.groups import folder_fields
from codedefect.reports.terminal import Cell, TerminalPage

_BARS = "▁▂▃▄▅▆▇█"
_MAX_PARTS = 3
_BY_COMPLEXITY, _BY_SHARE = "cyclomatic complexity", "share of their code in complex functions"


class _Column(NamedTuple):
    title: str
    values: Sequence[float | None]
    is_share: bool = False

    @property
    def cells(self) -> list[str]:
        return ["-" if x is None else f"{x:.1%}" if self.is_share else f"{x:,}" for x in self.values]

    @property
    def chart(self) -> str:
        """A bar for each quarter, from the lowest value to the highest. A range under a tenth is not blown up."""
        known = [value for value in self.values if value is not None]
        low, high = min(known, default=0), max(known, default=0)
        scale = (len(_BARS) - 1) / (max(high - low, high / 10) or 1)
        return "".join(" " if value is None else _BARS[round((value - low) * scale)] for value in self.values)


def _columns(trend: Trend) -> list[_Column]:
    """The first three are about activity, and the rest about the code."""
    quarters = trend.quarters
    return [
        _Column("Changes", [quarter.changes for quarter in quarters]),
        _Column("Fixes", [quarter.fixes for quarter in quarters]),
        _Column("Fix share", [quarter.fix_share for quarter in quarters], is_share=True),
        _Column("Lines", [quarter.code.lines for quarter in quarters]),
        _Column("Complex", [quarter.code.complex_share for quarter in quarters], is_share=True),
        _Column("Findings", [quarter.findings for quarter in quarters]),
    ]


def _rows(trend: Trend) -> list[Sequence[str]]:
    """Return the table of quarters, with its headings first and its charts last."""
    names = ["Quarter", *(quarter.name for quarter in trend.quarters), ""]
    names[-2] += " so far"
    rows = list(zip(names, *([each.title, *each.cells, each.chart] for each in _columns(trend)), strict=True))
    return [*rows] if len(trend.quarters) > 1 else [*rows[:-1]]


def _headline(trend: Trend) -> list[str]:
    now, earlier = trend.quarters[-1], [quarter for quarter in trend.quarters[:-1] if quarter.code.lines]
    if not now.code.lines:
        return ["HEAD has no product code in these paths."]
    state = f"{now.code.complex_share:.1%} of the code is in complex functions, with {counted(now.findings, 'finding')}"
    thens = [
        f"{then.code.complex_share:.1%} and {then.findings:,} at the end of {then.name}"
        for then in {quarter.name: quarter for quarter in (*earlier[-1:], *earlier[:1])}.values()
    ]
    return [state + f", against {', and '.join(thens)}" * bool(thens) + "."]


def _key(trend: Trend) -> str:
    return (
        f"Up to {phrases.date(trend.time)}. Changes and fixes show activity; the other columns measure the code at the "
        f"quarter's end. Complex is the share of lines in functions with a cyclomatic complexity above {COMPLEX}."
    )


def _function_cells(move: FunctionMove) -> tuple[str, str, str]:
    """Return the complexity before and after, when it changed, and why."""
    after = " + ".join(map(str, [move.after, *(value for _, value in move.parts[:1])])) + " + …" * (len(move.parts) > 1)
    values = f"{move.before or 'new'} → {after}" + f" (now {move.now})" * (move.now != move.after)
    when = move.first_quarter + f" to {move.last_quarter}" * (move.last_quarter != move.first_quarter)
    parts = listed([f"{name.rpartition('.')[2]} ({value})" for name, value in move.parts], _MAX_PARTS)
    how = f"in {phrases.fix_line(move.cause)}" if move.cause else f"over {counted(move.changes, 'change')} to its file"
    return values, when, f"{parts} split off, " * bool(parts) + how


def _folder_cells(move: FolderMove) -> tuple[str, str]:
    before, after = move.before, move.after
    lines = f"{before.complex_lines:,} → {counted(after.complex_lines, 'complex line')}"
    shares = f"{percent(before.complex_share)} → {percent(after.complex_share)}"
    return shares, f"{lines}; most of all {move.main_file} ({move.main_lines:+,})"


def _function_lists(trend: Trend) -> dict[str, list[FunctionMove]]:
    return {"Functions that got better": trend.better_functions, "Functions that got worse": trend.worse_functions}


def _folder_lists(trend: Trend) -> dict[str, list[FolderMove]]:
    return {"Folders that got better": trend.better_folders, "Folders that got worse": trend.worse_folders}


def as_table(trend: Trend, view: View) -> str:
    page, rows = TerminalPage(view), _rows(trend)
    page.paragraph(*_headline(trend))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, (name, *cells) in enumerate(rows):
        figures = (cell.rjust(width + 2) for cell, width in zip(cells, widths[1:], strict=True))
        page.verbatim([(name.ljust(widths[0]) + "".join(figures), "plain" if number else "strong")])
    page.lines.append("")
    for (title, moves), look in zip(_function_lists(trend).items(), ("low", "high"), strict=True):
        told = [(move, *_function_cells(move)) for move in moves]
        table: list[list[Cell]] = [
            [(values, look), (x.name, "strong"), (f"{x.path}:{x.line}", "place"), (f"{when}: {why}", "prose")]
            for x, values, when, why in told
        ]
        page.section(title, f"({_BY_COMPLEXITY})", table)
    for (title, folders), look in zip(_folder_lists(trend).items(), ("low", "high"), strict=True):
        table = [
            [(shares, look), (x.name, "place"), (why, "prose")] for x in folders for shares, why in [_folder_cells(x)]
        ]
        page.section(title, f"({_BY_SHARE})", table)
    table = [[(f"{x.earlier_changes} → {x.later_changes}", "plain"), (x.name, "place")] for x in trend.busier_folders]
    page.section("Busier folders", "(changes in each half of the period; this is not worse code)", table)
    return page.text(_key(trend))


def as_markdown(trend: Trend, view: View) -> str:
    heads, *rows = _rows(trend)
    parts = ["## codedefect trend", *_headline(trend), *(f"> {markdown.escaped(note)}" for note in trend.notes)]
    parts += [markdown.table(heads, rows), _key(trend)]
    for title, moves in _function_lists(trend).items():
        cells = [
            (markdown.code(x.name), markdown.code(f"{x.path}:{x.line}"), *map(markdown.escaped, _function_cells(x)))
            for x in moves
        ]
        parts += markdown.section(title, ("Function", "Where", "Complexity", "When", "How"), cells)
    for title, folders in _folder_lists(trend).items():
        cells = [(markdown.code(x.name), *map(markdown.escaped, _folder_cells(x))) for x in folders]
        parts += markdown.section(title, ("Folder", "Complex", "Why"), cells)
    cells = [(markdown.code(x.name), str(x.earlier_changes), str(x.later_changes)) for x in trend.busier_folders]
    parts += markdown.section("Busier folders", ("Folder", "Changes, first half", "Second half"), cells)
    return "\n\n".join(parts) + "\n"


def as_json(trend: Trend, view: View) -> Iterator[bytes]:
    quarters = [
        {
            "quarter": each.name,
            "changes": each.changes,
            "fixes": each.fixes,
            "fix_share": each.fix_share,
            "commit": each.commit,
            **_code_fields(each.code),
            "findings": each.findings,
        }
        for each in trend.quarters
    ]
    fields = {
        "quarters": quarters,
        "better_functions": list(map(_function_fields, trend.better_functions)),
        "worse_functions": list(map(_function_fields, trend.worse_functions)),
        "better_folders": list(map(_folder_fields, trend.better_folders)),
        "worse_folders": list(map(_folder_fields, trend.worse_folders)),
        "busier_folders": [
            folder_fields(name) | {"earlier_changes": earlier, "later_changes": later}
            for name, earlier, later in trend.busier_folders
        ],
        "notes": trend.notes,
    }
    return json.document(fields, trend.skipped)


def _code_fields(code: CodeState) -> dict[str, Any]:
    return {
        "lines": code.lines,
        "complex_lines": code.complex_lines,
        "complex_functions": code.complex_functions,
        "complex_share": code.complex_share,
    }


def _function_fields(move: FunctionMove) -> dict[str, Any]:
    return {
        "path": move.path,
        "name": move.name,
        "line": move.line,
        "first_quarter": move.first_quarter,
        "last_quarter": move.last_quarter,
        "before": move.before,
        "after": move.after,
        "now": move.now,
        "split_off": [{"name": name, "complexity": value} for name, value in move.parts],
        "cause": move.cause and json.fix_fields(move.cause),
    }


def _folder_fields(move: FolderMove) -> dict[str, Any]:
    states = {"before": _code_fields(move.before), "after": _code_fields(move.after)}
    return folder_fields(move.name) | states | {"main_file": move.main_file}
