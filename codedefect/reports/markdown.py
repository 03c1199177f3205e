"""The report for a pull request or a job's summary."""

import re
from collections.abc import Iterable, Sequence

from codedefect.base.wording import percent
from codedefect.checks.matching import key_of
from codedefect.records.scan import Scan
from codedefect.reports import View, phrases, printable, ranking


def render(scan: Scan, view: View) -> str:
    files, functions = ranking.ranked_files(scan, view), ranking.ranked_functions(scan, view)
    parts = [
        "## codedefect",
        _text(" ".join([*phrases.summary(scan), *phrases.risk_by_class(scan, view)])),
        *(f"> {_text(note)}" for note in phrases.notices(scan)),
    ]
    if view.by_folder:
        rows = [
            (
                percent(folder.share),
                _code(folder.path),
                f"{folder.expected_fixes:.1f}",
                f"{folder.files:,}",
                f"{folder.lines:,}",
            )
            for folder in ranking.ranked_folders(scan, view)
        ]
        parts += _section("Riskiest folders", ("Share", "Folder", "Expected fixes", "Files", "Lines"), rows)
    if scan.touched is not None:
        earlier = ranking.units_before_change(scan)
        changed = [
            (_code(unit.name), _code(phrases.place(unit)), *phrases.before_and_after(earlier[key_of(unit)], unit))
            for unit in functions
        ]
        parts += _section("Touched functions", ("Function", "Where", "Risk", "Complexity"), changed)
    elif not view.by_folder:
        of_files = [
            (percent(unit.risk), _code(unit.path), _text(phrases.label_of(scan, unit)), ", ".join(unit.reasons))
            for unit in files
        ]
        parts += _section("Riskiest files", ("Risk", "File", "Class", "Why"), of_files)
        of_functions = [
            (
                percent(unit.risk),
                _code(unit.name),
                _code(phrases.place(unit)),
                phrases.hottest(unit),
                ", ".join(unit.reasons),
            )
            for unit in functions
        ]
        parts += _section("Riskiest functions", ("Risk", "Function", "Where", "Hottest", "Why"), of_functions)
    findings = [
        (
            _code(f"{group[0].unit.path}:{group[0].start_line}"),
            "<br>".join(f"**{item.rule.level}** {_text(item.message)} {_code(item.rule.id)}" for item in group),
        )
        for group in ranking.grouped_findings(scan)
    ]
    parts += _section("Findings", ("Where", "What"), findings)
    return "\n\n".join([*parts, "Risk is the chance that a bug fix touches the code within 12 months.\n"])


def _section(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"### {title}", table(heads, rows)] if rows else []


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&#@$!]|:(?=//)", r"\\\g<0>", printable(text))


def _code(text: str) -> str:
    """A fence longer than any run of backticks inside keeps it plain; only the table's bar needs an escape."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    inside = printable(text).replace("|", r"\|")
    return f"{fence} {inside} {fence}" if "`" in text else f"`{inside}`"
