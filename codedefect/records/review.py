"""The review of a change: its verdict, and the spots to read first. Lines count from 1."""

from collections.abc import Sequence
from typing import NamedTuple

_LOW_RISK, _LOW_PERCENTILE = 0.055, 50
_NOTABLE_RISK, _HIGH_PERCENTILE = 0.1, 92
_HIGH_RISK = 0.35  # stands in for the percentile where there is none


class Spot(NamedTuple):
    """A short stretch of added or edited code."""

    path: str
    start_line: int
    end_line: int
    function: str  # empty outside functions
    density: float  # expected fixes per added line, where a long line counts as more than one
    reasons: list[str]
    densest_line: int
    text: str  # of that line


class Review(NamedTuple):
    """How likely a change is to need a bug fix, and where."""

    risk: float  # the chance that a bug fix touches its added lines within 12 months
    percentile: int | None  # from 0 to 99: how many in 100 recent changes had a lower risk; None if they are too few
    reasons: list[str]
    spots: list[Spot]  # densest first; together they cover every added line of code
    reviewers: Sequence[str] = ()  # who knows the touched code best, apart from the change's own authors

    @property
    def is_harmless(self) -> bool:
        """Whether the risk is so low that reports name no spots."""
        return self.risk < _LOW_RISK and (self.percentile or 0) < _LOW_PERCENTILE

    @property
    def stands_out(self) -> bool:
        """Whether the risk is so high that a hook speaks of it."""
        if self.percentile is None:
            return self.risk >= _HIGH_RISK
        return self.percentile >= _HIGH_PERCENTILE and self.risk >= _NOTABLE_RISK
