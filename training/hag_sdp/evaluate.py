"""How well rankings meet the fixes of labelled snapshots, beside what a line count and `git log` give for free."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from codedefect.arrays import Floats, Mask
from codedefect.history.features import HISTORY_FEATURES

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
    """Means over repositories. Within one, a snapshot counts by its fixes."""
    means = []
    for snapshots in repositories.values():
        if graded := [units for units in snapshots if units.fixes.any()]:
            weights = [units.fixes[units.is_file].sum() for units in graded]
            means.append(np.average([_figures(units, ranking) for units in graded], 0, weights))
    return dict(zip(FIGURES, np.mean(means, 0).tolist(), strict=True))


def _figures(units: Predictions, ranking: Ranking) -> list[float]:
    """Whole functions are read at a time, and the lines outside functions take their file's place in the order."""
    density, risk = ranking(units)
    is_file = units.is_file
    lines, fixes = (_own(amount, units) for amount in (units.lines, units.fixes))
    read, met = _curve(density, units.weight * lines, fixes)
    is_fixed = units.fixes[is_file] > 0
    false_alarms, hits = _curve(risk[is_file], units.weight[is_file] * ~is_fixed, is_fixed.astype(float))
    return [*np.interp([0.05, 0.2], read, met), float(np.trapezoid(hits, false_alarms))]


def _own(amount: Floats, units: Predictions) -> Floats:
    own: Floats = amount - np.bincount(units.file, amount * ~units.is_file, len(amount))
    return own


def _curve(score: Floats, cost: Floats, gain: Floats) -> tuple[Floats, Floats]:
    """The running shares of cost and gain, highest score first. Ties are taken together."""
    rank = np.unique(-score, return_inverse=True)[1]
    spent, gained = (np.append(0, np.bincount(rank, amount).cumsum()) for amount in (cost, gain))
    return spent / max(spent[-1], 1e-9), gained / max(gained[-1], 1e-9)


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
