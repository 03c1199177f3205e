"""Store scored units (functions and files) in numpy structured arrays, with one row per unit.

A scan ranks and checks the arrays, and builds `Unit` records only for the units that it reports.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, overload

import numpy as np

from codedefect.base.arrays import Ints, Records
from codedefect.records.coverage import MeasuredLines
from codedefect.records.history import HeadContext
from codedefect.records.metrics import DECIMALS, FUNCTION_METRICS, HISTORY_METRICS, SCAN_METRICS
from codedefect.records.reasons import reasons_for
from codedefect.records.unit import BANDS, SIGNALS, Unit

_METRICS = sorted(SCAN_METRICS, key="maintainability".__eq__)  # maintainability goes last, after its input metrics
FACTORS = tuple(f"factor_of_{signal}" for signal in SIGNALS)
LINE_COLUMNS = "start_line", "name_line", "end_line", "first_hottest", "last_hottest", "unusual_line"
_FOR_REASONS = "latest_fix", "aimed_fixes", "aimed_fixes_last_year", "small_changes_last_year"
HISTORY_COLUMNS = (*HISTORY_METRICS, "last_change", *_FOR_REASONS)
ROW = np.dtype(
    [
        *((name, np.float64 if DECIMALS[name] else np.int32) for name in _METRICS),
        *(
            (name, np.int32)
            for name in (*LINE_COLUMNS, "end_column", "blocks_from", "blocks_to", *HISTORY_METRICS, "band")
        ),
        *((name, np.int32) for name in ("unusual_branches", "uncovered_lines", *_FOR_REASONS)),
        *((name, np.float64) for name in ("risk", "density", "expected_fixes", "last_change", "untested_fixes")),
        *((name, np.float32) for name in FACTORS),
        ("sketch", np.uint64),
    ]
)
BLOCK = np.dtype([("start_line", np.int32), ("end_line", np.int32), ("density", np.float64)])
_COLUMNS = ROW.names or ()
_factors = itemgetter(*FACTORS)


class TextFields(NamedTuple):
    """The non-numeric data of a file and its units, kept beside the numeric rows."""

    language: str
    parser: str
    unread_lines: Sequence[Sequence[int]]  # the first and last line of each stretch that could not be parsed
    unknown: list[str]  # the metrics that are not available for this file
    names: list[str]
    signatures: list[str]
    ignored_rules: list[list[str]]  # empty if no unit has any


@dataclass(frozen=True, eq=False)
class UnitTable(Sequence[Unit]):
    """The scored units of one file, as a sequence: the file itself, then its functions in source order."""

    path: str
    text: TextFields
    rows: Records  # dtype ROW, one per unit
    blocks: Records  # dtype BLOCK; a unit's statements are blocks[blocks_from:blocks_to]
    head: HeadContext | None  # None without history
    measured: MeasuredLines | None = None  # None if no coverage report speaks of the file

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, number: int) -> Unit: ...
    @overload
    def __getitem__(self, number: slice) -> list[Unit]: ...
    def __getitem__(self, number: int | slice) -> Unit | list[Unit]:
        if isinstance(number, slice):
            return [self[each] for each in range(len(self))[number]]
        row, text, number = self.row(number), self.text, number % len(self)
        name, metrics = text.names[number], {metric: row[metric] for metric in _METRICS}
        for metric in text.unknown if name else (*text.unknown, *FUNCTION_METRICS):
            metrics.pop(metric, None)
        history = self.head and self.head.history(row)
        return Unit(
            path=self.path,
            name=name,
            signature=text.signatures[number],
            sketch=row["sketch"],
            start_line=row["start_line"],
            name_line=row["name_line"],
            end_line=row["end_line"],
            end_column=row["end_column"],
            risk=row["risk"],
            band=BANDS[row["band"]],
            expected_fixes=row["expected_fixes"],
            density=row["density"],
            metrics=metrics,
            history=history,
            reasons=reasons_for(_factors(row), row, self),
            blocks=self.blocks[row["blocks_from"] : row["blocks_to"]].tolist(),
            hottest_lines=(row["first_hottest"], row["last_hottest"]),
            latest_fix=row["latest_fix"] if history else -1,
            ignored_rules=text.ignored_rules[number] if text.ignored_rules else [],
            number=number,
            coverage=self.measured and self.measured.coverage(number, row["untested_fixes"]),
        )

    def reasons(self, number: int) -> list[str]:
        """Return a unit's reasons, without the cost of its whole record."""
        row = self.row(number)
        return reasons_for(_factors(row), row, self)

    def row(self, number: int) -> dict[str, Any]:
        return dict(zip(_COLUMNS, self.rows.item(number), strict=True), is_file=number % len(self) == 0)


class StackedTables:
    """The rows of many `UnitTable`s, concatenated into one array."""

    def __init__(self, tables: Iterable[UnitTable]) -> None:
        self.tables = list(tables)
        self.rows = np.frombuffer(b"".join([table.rows.tobytes() for table in self.tables]), ROW)
        sizes = np.array([len(table.rows) for table in self.tables], np.intp)
        self._file = np.arange(len(sizes)).repeat(sizes)
        self._number = np.arange(len(self.rows)) - (sizes.cumsum() - sizes)[self._file]
        self.is_file = self._number == 0
        self.has_coverage = np.array([table.measured is not None for table in self.tables], bool).repeat(sizes)

    def units(self, chosen: Ints) -> Iterator[Unit]:
        """Return the `Unit` records for the given indices into `rows`."""
        places = zip(self._file[chosen].tolist(), self._number[chosen].tolist(), strict=True)
        return (self.tables[file][number] for file, number in places)
