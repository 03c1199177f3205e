"""Measure how well a ranking of files or functions predicted the bug fixes that followed."""

import numpy as np

from codedefect.base.arrays import Floats, Mask

BUDGETS = 0.05, 0.2
"""The review budgets at which a ranking is evaluated, as fractions of all lines."""
_RESAMPLES = 2000


def share_read(score: Floats, lines: Floats, budget: float) -> Floats:
    """Return the fraction of each item that is read by going down the ranking until `budget` of all lines is spent.

    The highest score comes first. Items with equal scores are read to the same fraction.
    """
    rank = np.unique(-score, return_inverse=True)[1]
    lines_at_rank = np.bincount(rank, lines)
    budget_left = budget * lines_at_rank.sum() - (lines_at_rank.cumsum() - lines_at_rank)
    shares: Floats = np.clip(budget_left / np.maximum(lines_at_rank, 1e-9), 0, 1)[rank]
    return shares


def auc(score: Floats, is_fixed: Mask, weight: Floats) -> float:
    """Return the weighted ROC AUC: the chance that an item with a fix outscores one without. A tie counts half."""
    rank = np.unique(score, return_inverse=True)[1]
    fixed, clean = (np.bincount(rank, weight * chosen) for chosen in (is_fixed, ~is_fixed))
    return float(fixed @ (clean.cumsum() - clean / 2) / max(fixed.sum() * clean.sum(), 1e-9))


def interval(values: Floats) -> tuple[float, float]:
    """Return a 95% confidence interval for the mean of `values`, from a bootstrap with a fixed seed."""
    rng = np.random.default_rng(0)
    means = [values[rng.integers(len(values), size=len(values))].mean() for _ in range(_RESAMPLES)]
    low, high = np.quantile(means, [0.025, 0.975]).tolist()
    return low, high
