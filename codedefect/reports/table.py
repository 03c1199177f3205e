"""The report for a terminal. Rows flow instead of filling a grid, because a path must never be cut or wrapped."""

from collections.abc import Sequence
from typing import Any

from click import style
from rich.cells import cell_len

from codedefect.checks.findings import percent
from codedefect.checks.matching import key_of
from codedefect.reports import View, printable, ranking, words
from codedefect.results import Scan, Unit
from codedefect.scoring.reasons import counted

Cell = tuple[str, str]  # text, and the name of its look
_LOOKS: dict[str, dict[str, Any]] = {
    **{name: {"fg": "red"} for name in ("high", "error")},
    **{name: {"fg": "yellow"} for name in ("medium", "warning")},
    **{name: {"fg": "cyan"} for name in ("note", "place")},
    "low": {"fg": "green"},
    "strong": {"bold": True},
    "faint": {"dim": True},
}
_BAR = 8


def render(scan: Scan, view: View) -> str:
    page = _Page(view)
    order = "by density; " if view.sort == "density" else ""
    meaning = f"({order}chance of a bug fix within 12 months)"
    files, functions = ranking.ranked_files(scan, view), ranking.ranked_functions(scan, view)
    if view.by_folder:
        rows = list(map(_folder, ranking.ranked_folders(scan, view)))
        page.section("Riskiest folders", f"({order}share of the bug fixes expected within 12 months)", rows)
    if scan.touched is not None:
        page.section("Touched functions", "(before → after)", _touched(scan, functions))
    elif not view.by_folder:
        page.section("Riskiest files", meaning, list(map(_file, files)))
        page.section("Riskiest functions", meaning, list(map(_function, functions)))
    page.findings(scan)
    for line in words.summary(scan):
        page.flow([(line, "prose")], 0, 0)
    return "\n".join(page.lines) + "\n"


def render_findings(scan: Scan, view: View) -> str:
    """For a hook: the findings alone, and nothing if there are none."""
    page = _Page(view)
    page.findings(scan)
    return "\n".join(page.lines)


def _gauge(share: float, look: str) -> Cell:
    filled = round(share * _BAR)
    return f"{percent(share):>4} {'█' * filled}{'·' * (_BAR - filled)}", look


def _file(unit: Unit) -> list[Cell]:
    return [_gauge(unit.risk, unit.band), (unit.path, "place"), (", ".join(unit.reasons[:3]), "prose")]


def _function(unit: Unit) -> list[Cell]:
    why = f"{', '.join(unit.reasons[:3])}; hottest: {words.hottest(unit)}"
    return [_gauge(unit.risk, unit.band), (unit.name, "strong"), (words.place(unit), "place"), (why, "prose")]


def _touched(scan: Scan, functions: Sequence[Unit]) -> list[list[Cell]]:
    earlier = ranking.earlier_selves(scan)
    rows = []
    for unit in functions:
        risk, complexity = words.shift(earlier[key_of(unit)], unit)
        rows.append(
            [
                (f"risk {risk}", unit.band),
                (f"complexity {complexity}", "plain"),
                (unit.name, "strong"),
                (words.place(unit), "place"),
            ]
        )
    return rows


def _folder(folder: ranking.Folder) -> list[Cell]:
    sizes = f"{counted(folder.files, 'file')}, {counted(folder.lines, 'line')}"
    sums = f"{folder.expected_fixes:.1f} expected fixes, {sizes}"
    return [_gauge(folder.share, "plain"), (folder.path, "place"), (sums, "prose")]


class _Page:
    def __init__(self, view: View) -> None:
        self.view = view
        self.lines: list[str] = []

    def section(self, title: str, meaning: str, rows: Sequence[Sequence[Cell]]) -> None:
        """In columns if they fit. If not, each row flows on under its second cell."""
        if not rows:
            return
        self.flow([(title, "strong"), (meaning, "faint")], 0, 0)
        widths = [max(cell_len(printable(text)) for text, _ in column) for column in zip(*rows, strict=True)]
        fits = sum(width + 2 for width in widths) <= self.view.width
        for row in rows:
            padded = [_padded(cell, width) for cell, width in zip(row, widths[: -1 if fits else 1], strict=False)]
            self.flow([*padded, *row[len(padded) :]], 2, min(4 + widths[0], self.view.width // 4), apart=not fits)
        self.lines.append("")

    def findings(self, scan: Scan) -> None:
        if not scan.findings:
            return
        self.flow([("Findings", "strong")], 0, 0)
        for group in ranking.grouped_findings(scan):
            self.flow([(f"{group[0].unit.path}:{group[0].start_line}", "place"), (group[0].unit.name, "strong")], 2, 4)
            for finding in group:
                level = finding.rule.level
                self.flow([(f"{level:7}", level), (finding.message, "prose"), (f"[{finding.rule.id}]", "faint")], 4, 13)
        self.lines.append("")

    def flow(self, cells: Sequence[Cell], indent: int, hang: int, apart: bool = False) -> None:
        """Only prose breaks between its words. With `apart`, it starts a line of its own."""
        line, used, is_empty = " " * indent, indent, True
        for text, look in cells:
            parts = printable(text).split(" ") if look == "prose" else [printable(text)]
            for number, part in enumerate(filter(None, parts)):
                gap = 0 if is_empty else 1 if number else 2
                starts_line = apart and look == "prose" and not number
                overflows = used + gap > hang and used + gap + cell_len(part) > self.view.width
                if not is_empty and (starts_line or overflows):
                    self.lines.append(line)
                    line, used, gap = " " * hang, hang, 0
                line += " " * gap + (style(part, **_LOOKS[look]) if self.view.colour and look in _LOOKS else part)
                used, is_empty = used + gap + cell_len(part), False
        self.lines.append(line)


def _padded(cell: Cell, width: int) -> Cell:
    return cell[0] + " " * (width - cell_len(printable(cell[0]))), cell[1]
