"""The record of one scored function or file. Lines count from 1."""

from typing import Literal, NamedTuple, get_args

Band = Literal["low", "medium", "high"]
BANDS: tuple[Band, ...] = get_args(Band)
Block = tuple[int, int, float]  # first line, last line, density
Signal = Literal["fixes", "changes", "surroundings", "complexity", "code"]
SIGNALS: tuple[Signal, ...] = get_args(Signal)


class Identity(NamedTuple):
    path: str
    name: str
    signature: str
    sketch: int


class Unit(NamedTuple):
    """A scored function, or a whole file, whose name is empty."""

    path: str
    name: str
    signature: str  # tells overloads apart
    sketch: int  # similar code has similar bits
    start_line: int
    name_line: int
    end_line: int
    end_column: int
    risk: float
    band: Band
    expected_fixes: float
    density: float
    metrics: dict[str, float]
    history: dict[str, int] | None
    reasons: list[str]
    blocks: list[Block]
    hottest_lines: tuple[int, int]
    ignored_rules: list[str]
