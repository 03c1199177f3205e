"""The records that hold the result of `codedefect explain`. Line numbers start at 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from codedefect.history.changes import Change
from codedefect.history.partners import Partner
from codedefect.records.authors import Author
from codedefect.records.coverage import ReportUse
from codedefect.records.scan import HistoryState, ScoredFile
from codedefect.records.unit import Signal, Unit


class Effect(NamedTuple):
    """How much one signal, such as past fixes or complexity, raises or lowers a unit's risk."""

    signal: Signal
    factor: float  # the unit's expected fixes, divided by those expected if the signal had an ordinary value
    risk_without: float  # the risk if the signal had an ordinary value
    fact: str  # the reason that reports give for it, or "" if it is none


class Percentiles(NamedTuple):
    """Where a unit's metrics stand among the repository's functions, or among its files."""

    shares: dict[str, float]  # by metric, the share of the compared functions or files with a lower value
    among: int  # how many were compared
    is_sample: bool


class Link(NamedTuple):
    """An edge of the graph, in the direction in which the network passed its message."""

    source: int  # a line number, as is `target`
    target: int
    kind: str
    share: float  # of the target's attention


class Refixed(NamedTuple):
    """Some lines that several fixes wrote, one after the other."""

    first_line: int
    last_line: int
    fixes: list[Change]  # newest first


class Tangle(NamedTuple):
    """A statement with many of its function's branches, which no jump leaves."""

    kind: str  # such as "loop"
    first_line: int
    last_line: int
    branches: int


class Leads(NamedTuple):
    """What a next step could start from."""

    refixed: Refixed | None
    untested_fix: Change | None  # a recent small fix with no test in or beside it, in a project whose fixes often do
    tangle: Tangle | None


@dataclass(frozen=True)
class Explanation:
    """The evidence behind one unit's risk."""

    unit: Unit
    file: ScoredFile
    source: str
    history: HistoryState
    authors: list[Author]  # of three years, those with the most commits first
    file_authors: list[Author]
    effects: list[Effect]  # the strongest first; without history, only those that need none
    fixes: list[Change]  # the fixes that touched the unit's lines, newest first
    diffs: list[str]  # of the first few of those, if they were asked for
    leads: Leads
    statements: list[tuple[int, float]]  # a line, and its share of the attention in its function, class or file
    links: list[Link]
    partners: dict[str, Partner]  # by path, the files that change together with this one, most often first
    percentiles: Percentiles | None = None
    earlier_authors: Sequence[Author] = ()  # of the whole history, if the file has none in three years
    coverage: Sequence[ReportUse] = ()

    @property
    def nested_functions(self) -> int:
        """Return how many functions lie inside this one. Each has its own risk and fixes."""
        rows, unit = self.file.units.rows[1:], self.unit
        is_inside = (rows["start_line"] > unit.start_line) & (rows["end_line"] <= unit.end_line)
        return int(is_inside.sum()) if unit.name else 0
