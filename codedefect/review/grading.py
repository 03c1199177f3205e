"""Measure how well reviews predicted the bug fixes that followed, for backtests and training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.risk.grading import auc, share_read

BUDGET = 0.2
"""The share of a change's added code that the reviewer is taken to read."""
MIN_LINES = 20
"""The order of reading is graded only in changes with this many lines of code. A smaller one is read whole."""
_BINS = 10


class Outcome(NamedTuple):
    """The review of a past change, and the fixes that followed. The arrays have an item for each added line."""

    risk: float
    density: Floats
    length: Floats  # in characters
    fixes: Floats
    weight: float  # how many changes this one represents

    @property
    def is_fixed(self) -> bool:
        return bool(self.fixes.any())

    def by_size(self) -> Outcome:
        """Return the outcome of a review that puts large changes first, and long lines first."""
        return self._replace(risk=len(self.length), density=self.length)


def change_auc(outcomes: Sequence[Outcome]) -> float:
    """Return the chance that a change which needed a fix had a higher risk than one which did not."""
    risk, is_fixed, weight = _columns(outcomes)
    return auc(risk, is_fixed > 0, weight)


def fixes_met(outcomes: Sequence[Outcome], by_characters: bool = False) -> float | None:
    """Return the mean share of a change's fixes in the densest `BUDGET` of its code, or None if no change tells."""
    graded = [each for each in outcomes if each.is_fixed and len(each.fixes) >= MIN_LINES]
    met = [
        share_read(density, length if by_characters else np.ones(len(length)), BUDGET) @ fixes / fixes.sum()
        for _, density, length, fixes, _ in graded
    ]
    return float(np.average(met, weights=[each.weight for each in graded])) if graded else None


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """Return the mean gap between the risk and the share of changes that needed a fix, over ten bins of risk."""
    risk, is_fixed, weight = _columns(outcomes)
    gaps = np.bincount(np.minimum(risk * _BINS, _BINS - 1).astype(np.intp), weight * (risk - is_fixed))
    return float(np.abs(gaps).sum() / weight.sum())


def _columns(outcomes: Sequence[Outcome]) -> Floats:
    return np.array([(each.risk, each.is_fixed, each.weight) for each in outcomes], float).T
