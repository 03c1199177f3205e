"""Evaluate rankings on labelled snapshots, and define baselines that need only a line count or `git log`.

"caught@5%" is the fraction of the next year's fixes that lie in the top-ranked 5% of the lines.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from codedefect.base.arrays import Floats, Mask
from codedefect.history.features import HISTORY_FEATURES
from codedefect.risk.grading import BUDGETS, auc, share_read

from .predictions import Predictions

FIGURES = ("caught@5%", "caught@20%", "file AUC")
Ranking = Callable[[Predictions], tuple[Floats, Floats]]
"""Returns two scores for each unit: the priority for reading it, used by "caught@", and its risk, used by the AUC."""


def by_network(units: Predictions) -> tuple[Floats, Floats]:
    """Rank units by predicted fixes per line for reading, and by the expected number of fixes for risk."""
    return units.expected / np.maximum(units.lines, 1), units.fix_count


def _by_file(score: Callable[[Predictions], Floats]) -> Ranking:
    """Return a ranking in which every unit has the score of its file."""
    return lambda units: (score(units)[units.file],) * 2


BASELINES: dict[str, Ranking] = {
    "file size": _by_file(lambda units: units.lines),
    "recent changes to the file": _by_file(lambda units: units.history[:, HISTORY_FEATURES.index("changes_240")]),
    "recent fixes to the file": _by_file(lambda units: units.history[:, HISTORY_FEATURES.index("fixes_240")]),
}


def grade(repositories: Mapping[str, Sequence[Predictions]], ranking: Ranking) -> dict[str, float]:
    """Return each metric in FIGURES for `ranking`, averaged over repositories."""
    return dict(zip(FIGURES, by_repository(repositories.values(), ranking).mean(0).tolist(), strict=True))


def by_repository(repositories: Iterable[Sequence[Predictions]], ranking: Ranking) -> Floats:
    """Return the metrics as [repositories that had a fix, FIGURES], weighting each one's snapshots by their fixes."""
    means = []
    for snapshots in repositories:
        if graded := [units for units in snapshots if units.fixes.any()]:
            weights = [units.fixes[units.is_file].sum() for units in graded]
            means.append(np.average([_snapshot_metrics(units, ranking) for units in graded], 0, weights))
    return np.array(means)


def _snapshot_metrics(units: Predictions, ranking: Ranking) -> list[float]:
    """Return the metrics in FIGURES for one snapshot.

    Functions are read whole. The lines outside any function are read together, at the rank of their file.
    """
    density, risk = ranking(units)
    is_file = units.is_file
    lines, fixes = (_excluding_functions(amount, units) for amount in (units.lines, units.fixes))
    caught = (float(share_read(density, units.weight * lines, budget) @ fixes / fixes.sum()) for budget in BUDGETS)
    return [*caught, auc(risk[is_file], units.fixes[is_file] > 0, units.weight[is_file])]


def _excluding_functions(amount: Floats, units: Predictions) -> Floats:
    """Return `amount` with each file's functions subtracted from the file's row, so that nothing counts twice."""
    own: Floats = amount - np.bincount(units.file, amount * ~units.is_file, len(amount))
    return own


def reliability(risk: Floats, is_fixed: Mask, weight: Floats) -> list[tuple[float, float, int]]:
    """Return (mean predicted risk, fraction that got a fix, count) for each non-empty bin of risk."""
    bins = np.digitize(risk, [0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.75])
    return [
        (
            float(np.average(risk[mask], weights=weight[mask])),
            float(np.average(is_fixed[mask], weights=weight[mask])),
            int(mask.sum()),
        )
        for mask in (bins == number for number in np.unique(bins))
    ]
