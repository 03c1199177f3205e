"""Render a scan for a terminal. This is the default format of `codedefect scan`."""

from collections.abc import Sequence

from codedefect.base.wording import counted, percent
from codedefect.checks.matching import key_of
from codedefect.records.scan import Finding, Scan
from codedefect.records.unit import Unit
from codedefect.reports import View, copies, phrases, ranking
from codedefect.reports.terminal import Cell, TerminalPage

_BAR_WIDTH = 8
_LOOK_OF_MARKER = {copies.SAME: "faint", copies.SUSPECT: "strong", copies.REMOVED: "removed", copies.ADDED: "added"}


def render(scan: Scan, view: View) -> str:
    page = TerminalPage(view)
    order = "by density; " if view.sort == "density" else ""
    meaning = f"({order}chance of a bug fix within 12 months)"
    files, functions = ranking.ranked_files(scan, view), ranking.ranked_functions(scan, view)
    _add_copies(page, scan)
    if view.by_folder:
        rows = list(map(_folder_row, ranking.ranked_folders(scan, view)))
        page.section("Riskiest folders", f"({order}share of the bug fixes expected within 12 months)", rows)
    if scan.touched is not None:
        page.section("Touched functions", "(before → after)", _touched_rows(scan, functions))
        page.section("Edits outside functions", "(the file, before → after)", _outside_rows(scan, view))
    elif not view.by_folder:
        page.section("Riskiest files", meaning, _file_rows(scan, files))
        page.section("Riskiest functions", meaning, list(map(function_row, functions)))
    _add_findings(page, scan)
    return page.text(*phrases.risk_by_class(scan, view), *phrases.summary(scan))


def render_findings(scan: Scan, view: View) -> str:
    """Return only the findings, for the hook. The result is empty if there are none."""
    page = TerminalPage(view)
    _add_copies(page, scan)
    _add_findings(page, scan)
    return "\n".join(page.lines)


def gauge(share: float, look: str) -> Cell:
    """Return a cell that shows a share from 0 to 1 as a percentage and a bar."""
    filled = round(share * _BAR_WIDTH)
    return f"{percent(share):>4} {'█' * filled}{'·' * (_BAR_WIDTH - filled)}", look


def _file_rows(scan: Scan, files: Sequence[Unit]) -> list[list[Cell]]:
    labels = [phrases.class_of(scan, unit) for unit in files]
    return [
        [
            gauge(unit.risk, unit.band),
            (unit.path, "place"),
            *([(label, "strong")] if any(labels) else []),
            (", ".join(unit.reasons[:3]), "prose"),
        ]
        for unit, label in zip(files, labels, strict=True)
    ]


def function_row(unit: Unit) -> list[Cell]:
    why = f"{', '.join(unit.reasons[:3])}; hottest: {phrases.hottest(unit)}"
    return [gauge(unit.risk, unit.band), (unit.name, "strong"), (phrases.place(unit), "place"), (why, "prose")]


def _touched_rows(scan: Scan, functions: Sequence[Unit]) -> list[list[Cell]]:
    earlier = ranking.units_before_change(scan)
    rows = []
    for unit in functions:
        risk, complexity = phrases.before_and_after(earlier[key_of(unit)], unit)
        rows.append(
            [
                (f"risk {risk}", unit.band),
                (f"complexity {complexity}", "plain"),
                (unit.name, "strong"),
                (phrases.place(unit), "place"),
            ]
        )
    return rows


def _outside_rows(scan: Scan, view: View) -> list[list[Cell]]:
    return [
        [(f"risk {phrases.before_and_after(before, file)[0]}", file.band), (f"{file.path}:{line}", "place")]
        for before, file, _, line, _ in ranking.edits_outside_functions(scan, view)
    ]


def _folder_row(folder: ranking.Folder) -> list[Cell]:
    sizes = f"{counted(folder.files, 'file')}, {counted(folder.lines, 'line')}"
    sums = f"{folder.expected_fixes:.1f} expected fixes, {sizes}"
    return [gauge(folder.share, "plain"), (folder.path, "place"), (sums, "prose")]


def _add_copies(page: TerminalPage, scan: Scan) -> None:
    for number, (finding, excerpts) in enumerate(copies.exhibits(scan)):
        if not number:
            page.flow([(copies.TITLE, "strong")], 0, 0)
        _add_group(page, [finding])
        for caption, lines in excerpts:
            page.flow([(f"{caption}:", "prose")], 4, 4)
            for marker, text in lines:
                page.verbatim([(f"    {marker} {text}", _LOOK_OF_MARKER[marker])])
        page.lines.append("")


def _add_findings(page: TerminalPage, scan: Scan) -> None:
    if groups := ranking.grouped_findings(scan):
        page.flow([("Findings", "strong")], 0, 0)
        for group in groups:
            _add_group(page, group)
        page.lines.append("")


def _add_group(page: TerminalPage, group: Sequence[Finding]) -> None:
    page.flow([(f"{group[0].unit.path}:{group[0].start_line}", "place"), (group[0].unit.name, "strong")], 2, 4)
    for finding in group:
        level = finding.rule.level
        page.flow([(f"{level:7}", level), (finding.message, "prose"), (f"[{finding.rule.id}]", "faint")], 4, 13)
