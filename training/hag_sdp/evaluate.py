"""How well rankings meet the fixes of labelled snapshots, beside what a line count and `git log` give for free."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from codedefect.base.arrays import Floats, Mask
from codedefect.history.features import HISTORY_FEATURES
from codedefect.risk.grading import BUDGETS, auc, share_read

from .predictions import Predictions

FIGURES = ("caught@5%", "caught@20%", "file AUC")
Ranking = Callable[[Predictions], tuple[Floats, Floats]]
"""For each unit, the order in which to read it, and the order of risk."""


def by_network(units: Predictions) -> tuple[Floats, Floats]:
    return units.expected / np.maximum(units.lines, 1), units.touches


def _by_file(score: Callable[[Predictions], Floats]) -> Ranking:
    return lambda units: (score(units)[units.file],) * 2


BASELINES: dict[str, Ranking] = {
    "file size": _by_file(lambda units: units.lines),
    "recent changes to the file": _by_file(lambda units: units.history[:, HISTORY_FEATURES.index("changes_240")]),
    "recent fixes to the file": _by_file(lambda units: units.history[:, HISTORY_FEATURES.index("fixes_240")]),
}


def grade(repositories: Mapping[str, Sequence[Predictions]], ranking: Ranking) -> dict[str, float]:
    """Means over repositories."""
    return dict(zip(FIGURES, by_repository(repositories.values(), ranking).mean(0).tolist(), strict=True))


def by_repository(repositories: Iterable[Sequence[Predictions]], ranking: Ranking) -> Floats:
    """[repositories that had a fix, FIGURES]. Within one, a snapshot counts by its fixes."""
    means = []
    for snapshots in repositories:
        if graded := [units for units in snapshots if units.fixes.any()]:
            weights = [units.fixes[units.is_file].sum() for units in graded]
            means.append(np.average([_figures(units, ranking) for units in graded], 0, weights))
    return np.array(means)


def _figures(units: Predictions, ranking: Ranking) -> list[float]:
    """Whole functions are read at a time, and the lines outside functions take their file's place in the order."""
    density, risk = ranking(units)
    is_file = units.is_file
    lines, fixes = (_own(amount, units) for amount in (units.lines, units.fixes))
    caught = (float(share_read(density, units.weight * lines, budget) @ fixes / fixes.sum()) for budget in BUDGETS)
    return [*caught, auc(risk[is_file], units.fixes[is_file] > 0, units.weight[is_file])]


def _own(amount: Floats, units: Predictions) -> Floats:
    own: Floats = amount - np.bincount(units.file, amount * ~units.is_file, len(amount))
    return own


def reliability(risk: Floats, is_fixed: Mask, weight: Floats) -> list[tuple[float, float, int]]:
    """For each range of risk that occurs: the mean risk given, the share that got a fix, and how many there were."""
    ranges = np.digitize(risk, [0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.75])
    return [
        (
            float(np.average(risk[mask], weights=weight[mask])),
            float(np.average(is_fixed[mask], weights=weight[mask])),
            int(mask.sum()),
        )
        for mask in (ranges == number for number in np.unique(ranges))
    ]
