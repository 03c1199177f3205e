"""How well an order of reading meets the fixes that followed."""

import numpy as np

from codedefect.base.arrays import Floats, Mask

BUDGETS = 0.05, 0.2
"""The shares of all lines that are read."""
_RESAMPLES = 2000


def share_read(score: Floats, lines: Floats, budget: float) -> Floats:
    """How much of each item is read, highest score first, within that share of all lines. Ties share alike."""
    rank = np.unique(-score, return_inverse=True)[1]
    of_rank = np.bincount(rank, lines)
    left = budget * of_rank.sum() - (of_rank.cumsum() - of_rank)
    shares: Floats = np.clip(left / np.maximum(of_rank, 1e-9), 0, 1)[rank]
    return shares


def auc(score: Floats, is_fixed: Mask, weight: Floats) -> float:
    """The chance that an item with a fix scores above one without. A tie counts half."""
    rank = np.unique(score, return_inverse=True)[1]
    fixed, clean = (np.bincount(rank, weight * chosen) for chosen in (is_fixed, ~is_fixed))
    return float(fixed @ (clean.cumsum() - clean / 2) / max(fixed.sum() * clean.sum(), 1e-9))


def interval(values: Floats) -> tuple[float, float]:
    """For their mean, at 95%, by a seeded bootstrap."""
    chance = np.random.default_rng(0)
    means = [values[chance.integers(len(values), size=len(values))].mean() for _ in range(_RESAMPLES)]
    low, high = np.quantile(means, [0.025, 0.975]).tolist()
    return low, high
