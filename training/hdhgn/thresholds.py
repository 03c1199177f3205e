"""Choose how sure a classifier of purposes must be to show a class. The last class is that of all other code."""

import numpy as np

from codedefect.base.arrays import Floats, Ints

PRECISION = 0.85
"""The share of the classes shown on the validation files that must be right."""


def threshold_for(chances: Floats, labels: Ints) -> float:
    """Return the lowest threshold that reaches `PRECISION`, or the most precise one if none does."""
    thresholds = np.arange(0.05, 1, 0.01).round(2).tolist()
    precisions = np.array([shown_shares(chances, labels, threshold)[1] for threshold in thresholds])
    return float(thresholds[int(np.minimum(precisions, PRECISION).argmax())])


def shown_shares(chances: Floats, labels: Ints, threshold: float) -> tuple[float, float]:
    """Return the share of the files with a class that get it, and the share of the classes shown that are right."""
    named = chances[:, :-1]
    is_shown = named.max(1) >= threshold
    right, with_class = int((is_shown & (named.argmax(1) == labels)).sum()), int((labels < named.shape[1]).sum())
    return right / max(with_class, 1), right / max(int(is_shown.sum()), 1)
