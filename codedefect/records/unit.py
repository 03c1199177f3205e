"""The record of a unit, which is one scored function or one whole file. Lines count from 1."""

from typing import Literal, NamedTuple, get_args

from codedefect.records.coverage import Coverage

Band = Literal["low", "medium", "high"]
BANDS: tuple[Band, ...] = get_args(Band)
Block = tuple[int, int, float]  # a statement's first line, last line and density
Signal = Literal["fixes", "changes", "surroundings", "complexity", "code"]
SIGNALS: tuple[Signal, ...] = get_args(Signal)


class Unit(NamedTuple):
    """A scored function or a whole file. A file's `name` is empty."""

    path: str
    name: str
    signature: str  # tells overloads apart
    sketch: int  # a similarity hash: similar code differs in few bits
    start_line: int
    name_line: int
    end_line: int
    end_column: int
    risk: float  # the probability of a bug fix within 12 months
    band: Band
    expected_fixes: float
    density: float  # expected fixes per line of code
    metrics: dict[str, float]
    history: dict[str, int] | None
    reasons: list[str]
    blocks: list[Block]
    hottest_lines: tuple[int, int]  # the first and last line of the head of the statement with the highest density
    latest_fix: int  # its key in `Scan.fixes`, or -1 if no fix is known
    ignored_rules: list[str]
    number: int  # its index among its file's units
    coverage: Coverage | None  # None if no report speaks of its file
