"""What `codedefect explain` returns. Lines count from 1."""

from dataclasses import dataclass
from typing import NamedTuple

from codedefect.history.changes import Change
from codedefect.history.partners import Partner
from codedefect.records.scan import HistoryState, ScoredFile
from codedefect.records.unit import Signal, Unit


class Effect(NamedTuple):
    signal: Signal
    factor: float  # on the fixes expected to touch it, against an ordinary value of the signal
    risk_without: float


class Percentiles(NamedTuple):
    shares: dict[str, float]  # by metric, the share of the other functions or files that have less
    among: int
    is_sample: bool


class Link(NamedTuple):
    """An edge of the graph, in the direction in which the network passed its message."""

    source: int  # lines
    target: int
    kind: str
    share: float  # of the target's attention


@dataclass(frozen=True)
class Explanation:
    unit: Unit
    file: ScoredFile
    source: str
    history: HistoryState
    effects: list[Effect]  # the strongest first; without history, only those that need none
    fixes: list[Change]  # that touched its lines, newest first
    percentiles: Percentiles
    statements: list[tuple[int, float]]  # lines, and their shares of the attention in their pool
    links: list[Link]
    partners: dict[str, Partner]  # the closest first
