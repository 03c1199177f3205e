"""Lay out and colour text for a terminal.

A row that is too wide continues on the next line instead of being squeezed into a grid, because a path must never be
cut or wrapped.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from click import style
from rich.cells import cell_len, set_cell_size

from codedefect.reports import View, printable

Cell = tuple[str, str]  # text, and the name of its style; only "prose" may be wrapped between words
_STYLES: dict[str, dict[str, Any]] = {
    **{name: {"fg": "red"} for name in ("high", "error", "removed")},
    **{name: {"fg": "yellow"} for name in ("medium", "warning")},
    **{name: {"fg": "cyan"} for name in ("note", "place")},
    **{name: {"fg": "green"} for name in ("low", "added")},
    "keyword": {"fg": "magenta"},
    "string": {"fg": "green"},
    "number": {"fg": "cyan"},
    "comment": {"dim": True},
    "strong": {"bold": True},
    "faint": {"dim": True},
}


class TerminalPage:
    """Collects the lines of a terminal report, at the width and with the colour setting of a `View`."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.lines: list[str] = []

    def section(self, title: str, meaning: str, rows: Sequence[Sequence[Cell]], notes: Sequence[str] = ()) -> None:
        """Add a titled table, unless it has no rows. Each row may have a note, which is cut to one line below it.

        The columns are aligned if they fit. If not, each row continues on further lines under its second cell.
        """
        if not rows:
            return
        self.flow([(title, "strong"), (meaning, "faint")], 0, 0)
        widths = [max(cell_len(printable(text)) for text, _ in column) for column in zip(*rows, strict=True)]
        fits = sum(width + 2 for width in widths) <= self.view.width
        hang = min(4 + widths[0], self.view.width // 4)
        for row, note in zip_longest(rows, notes):
            padded = [_padded(cell, width) for cell, width in zip(row, widths[: -1 if fits else 1], strict=False)]
            self.flow([*padded, *row[len(padded) :]], 2, hang, apart=not fits)
            if note:
                self.verbatim([(" " * hang + _cut(printable(note), self.view.width - hang), "faint")])
        self.lines.append("")

    def paragraph(self, *lines: str) -> None:
        for line in lines:
            self.flow([(line, "prose")], 0, 0)
        self.lines.append("")

    def verbatim(self, cells: Sequence[Cell]) -> None:
        """Add the cells as one line, without wrapping it."""
        self.lines.append("".join(self._styled(printable(text), look) for text, look in cells).rstrip())

    def _styled(self, text: str, look: str) -> str:
        return style(text, **_STYLES[look]) if self.view.colour and look in _STYLES else text

    def text(self, *closing_lines: str) -> str:
        """Add the closing lines, and return the whole report."""
        for line in closing_lines:
            self.flow([(line, "prose")], 0, 0)
        return "\n".join(self.lines) + "\n"

    def flow(self, cells: Sequence[Cell], indent: int, hang: int, apart: bool = False) -> None:
        """Add the cells at `indent`, wrapping at the view's width onto lines indented by `hang`.

        Only a "prose" cell is broken between its words. With `apart`, such a cell starts on a new line.
        """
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
                line += " " * gap + self._styled(part, look)
                used, is_empty = used + gap + cell_len(part), False
        self.lines.append(line)


def _padded(cell: Cell, width: int) -> Cell:
    return cell[0] + " " * (width - cell_len(printable(cell[0]))), cell[1]


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(width - 1, 0)) + "…"
