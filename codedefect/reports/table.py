"""The report for a terminal.

Columns are laid out here, because a path must never be cut or wrapped, and because rich's tables take a second for
every thousand rows.
"""

import textwrap
from collections.abc import Iterator, Sequence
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
        page.lines += page.wrapped((line, "plain"), 0)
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
    return [_gauge(unit.risk, unit.band), (unit.path, "place"), (", ".join(unit.reasons[:3]), "plain")]


def _function(unit: Unit) -> list[Cell]:
    why = f"{', '.join(unit.reasons[:3])}; hottest at {words.hottest(unit)}"
    return [_gauge(unit.risk, unit.band), (unit.name, "strong"), (words.place(unit), "place"), (why, "plain")]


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
    return [_gauge(folder.share, "plain"), (folder.path, "place"), (sums, "plain")]


class _Page:
    def __init__(self, view: View) -> None:
        self.view = view
        self.lines: list[str] = []

    def painted(self, text: str, look: str) -> str:
        return style(text, **_LOOKS[look]) if self.view.colour and look in _LOOKS else text

    def wrapped(self, cell: Cell, indent: int) -> list[str]:
        room = max(self.view.width - indent, 20)
        parts = textwrap.wrap(printable(cell[0]), room, break_long_words=False, break_on_hyphens=False)
        return [" " * indent + self.painted(part, cell[1]) for part in parts]

    def section(self, title: str, meaning: str, rows: Sequence[Sequence[Cell]]) -> None:
        if rows:
            heading = [[(title, "strong"), (meaning, "faint")]]
            self.lines += [*self._aligned(heading, 0), *self._aligned(rows, 2), ""]

    def findings(self, scan: Scan) -> None:
        groups = ranking.grouped_findings(scan)
        if groups:
            self.lines.append(self.painted("Findings", "strong"))
        for group in groups:
            unit = group[0].unit
            self.lines += self._aligned([[(f"{unit.path}:{group[0].start_line}", "place"), (unit.name, "strong")]], 2)
            rows = [
                [(f"{item.rule.level:7}", item.rule.level), (item.message, "plain"), (f"[{item.rule.id}]", "faint")]
                for item in group
            ]
            self.lines += (line for row in rows for line in self._aligned([row], 4))
        if groups:
            self.lines.append("")

    def _aligned(self, rows: Sequence[Sequence[Cell]], indent: int) -> Iterator[str]:
        """As many columns as fit side by side; each of the others goes on lines of its own."""
        rows = [[(printable(text), look) for text, look in row] for row in rows]
        widths = [max(cell_len(text) for text, _ in column) + 2 for column in zip(*rows, strict=True)]
        fitting = max(
            count
            for count in range(1, len(widths) + 1)
            if count == 1 or indent + sum(widths[:count]) - 2 <= self.view.width
        )
        below = indent + (widths[0] if fitting > 1 else 2)
        for row in rows:
            cells = zip(row[:fitting], widths, strict=False)
            yield (
                " " * indent
                + "".join(self.painted(text, look) + " " * (width - cell_len(text)) for (text, look), width in cells)
            ).rstrip()
            for text, look in row[fitting:]:
                yield from (
                    [" " * below + self.painted(text, look)] if look == "place" else self.wrapped((text, look), below)
                )
