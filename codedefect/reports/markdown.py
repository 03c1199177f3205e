"""Render a scan as Markdown, for a pull request comment or a CI job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from codedefect.base.wording import percent
from codedefect.checks.matching import key_of
from codedefect.records.scan import Scan
from codedefect.reports import View, copies, phrases, printable, ranking


def render(scan: Scan, view: View) -> str:
    files, functions = ranking.ranked_files(scan, view), ranking.ranked_functions(scan, view)
    parts = [
        "## codedefect",
        _escaped(" ".join([*phrases.summary(scan), *phrases.risk_by_class(scan, view)])),
        *(f"> {_escaped(note)}" for note in phrases.notices(scan)),
        *_copies(scan),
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
        outside = [
            (_code(f"{file.path}:{line}"), phrases.before_and_after(before, file)[0])
            for before, file, _, line, _ in ranking.edits_outside_functions(scan, view)
        ]
        parts += _section("Edits outside functions", ("Where", "Risk of the file"), outside)
    elif not view.by_folder:
        file_rows = [
            (percent(unit.risk), _code(unit.path), _escaped(phrases.class_of(scan, unit)), ", ".join(unit.reasons))
            for unit in files
        ]
        parts += _section("Riskiest files", ("Risk", "File", "Class", "Why"), file_rows)
        function_rows = [
            (
                percent(unit.risk),
                _code(unit.name),
                _code(phrases.place(unit)),
                phrases.hottest(unit),
                ", ".join(unit.reasons),
            )
            for unit in functions
        ]
        parts += _section("Riskiest functions", ("Risk", "Function", "Where", "Hottest", "Why"), function_rows)
    findings = [
        (
            _code(f"{group[0].unit.path}:{group[0].start_line}"),
            "<br>".join(f"**{item.rule.level}** {_escaped(item.message)} {_code(item.rule.id)}" for item in group),
        )
        for group in ranking.grouped_findings(scan)
    ]
    parts += _section("Findings", ("Where", "What"), findings)
    return "\n\n".join([*parts, "Risk is the chance that a bug fix touches the code within 12 months.\n"])


def _copies(scan: Scan) -> Iterator[str]:
    for number, (finding, excerpts) in enumerate(copies.exhibits(scan)):
        if not number:
            yield f"### {copies.TITLE}"
        place = _code(f"{finding.unit.path}:{finding.start_line}")
        yield f"{place} **{finding.rule.level}** {_escaped(finding.message)} {_code(finding.rule.id)}"
        for caption, lines in excerpts:
            text = "\n".join(f"{marker} {line}" for marker, line in lines)
            fence = _fence(text, 3)
            yield f"{_escaped(caption)}:\n\n{fence}diff\n{text}\n{fence}"


def _section(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"### {title}", table(heads, rows)] if rows else []


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table. The cells must already be escaped."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def _escaped(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|~&#@$!]|:(?=//)", r"\\\g<0>", printable(text))
    # GitHub looks for @names and #numbers after it has removed the backslashes. An invisible word joiner stops that.
    return re.sub(r"[@#](?=\w)", r"\g<0>&NoBreak;", escaped)


def _code(text: str) -> str:
    """Return the text as an inline code span that is safe in a table cell.

    The delimiter is longer than any run of backticks in the text, so only the `|` needs escaping.
    """
    fence = _fence(text, 1)
    inside = printable(text).replace("|", r"\|")
    return f"{fence} {inside} {fence}" if "`" in text else f"`{inside}`"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
