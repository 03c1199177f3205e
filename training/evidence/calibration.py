"""Of the files and functions that are given a risk of 30%, do 30% get a fix?"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from codedefect.base.arrays import Floats
from codedefect.reports.markdown import table
from codedefect.risk.grading import share_read
from codedefect.risk.model import Model, Scales
from codedefect.risk.scores import fix_counts, risks_from_counts

from ..hag_sdp.dataset import Snapshot, batch, load

TOP = 0.05
_BINS = 10
_EDGES = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.9]
_MIN_PLOTTED = 30
_LEVELS, _SIGHTS = ("Files", "Functions"), {"with history": True, "without history": False}


class Cases(NamedTuple):
    risk: Floats
    is_fixed: Floats
    weight: Floats
    top_weight: Floats  # so much of it lies in the riskiest TOP of its snapshot


def calibration(stored: Iterable[Path], model: Model, plot: Path) -> str:
    found: dict[tuple[str, str], list[Cases]] = {(level, sight): [] for level in _LEVELS for sight in _SIGHTS}
    for snapshot in (snapshot for path in stored for snapshot in load(path)):
        for sight, with_history in _SIGHTS.items():
            both = _cases(snapshot if with_history else snapshot.without_history(), model, model.scales(with_history))
            for level, cases in zip(_LEVELS, both, strict=True):
                found[level, sight].append(cases)
    pooled = {key: Cases(*map(np.concatenate, zip(*parts, strict=True))) for key, parts in found.items()}
    _plot(pooled).savefig(plot, dpi=110, metadata={"Software": None})
    rows = [(", ".join(key), *(f"{figure:.3f}" for figure in _top_figures(cases))) for key, cases in pooled.items()]
    return table((f"The riskiest {TOP:.0%}", "Mean risk", "Share that got a fix", "Calibration error"), rows) + "\n"


def _cases(snapshot: Snapshot, model: Model, scales: Scales) -> tuple[Cases, Cases]:
    files, functions = [], []
    for example in snapshot.examples:
        inputs = batch([example])
        fixes, weight = np.bincount(inputs["unit"], inputs.pop("fixes")), inputs.pop("weight")[0]
        fixes[0] = fixes.sum()
        risk = risks_from_counts(fix_counts(model.predict(inputs)), scales)[:, 0]
        rows = np.array([risk, fixes > 0, np.full(len(risk), weight)])
        files.append(rows[:, :1])
        functions.append(rows[:, 1:])
    return _with_top(*np.hstack(files)), _with_top(*np.hstack(functions))


def _with_top(risk: Floats, is_fixed: Floats, weight: Floats) -> Cases:
    return Cases(risk, is_fixed, weight, weight * share_read(risk, weight, TOP))


def _top_figures(cases: Cases) -> tuple[float, float, float]:
    """The expected calibration error is over bins of equal weight."""
    shares = cases.top_weight / cases.top_weight.sum()
    edges = np.quantile(cases.risk, np.arange(1, _BINS) / _BINS, weights=shares, method="inverted_cdf")
    gaps = np.bincount(np.digitize(cases.risk, edges), shares * (cases.risk - cases.is_fixed))
    return float(shares @ cases.risk), float(shares @ cases.is_fixed), float(np.abs(gaps).sum())


def _plot(pooled: dict[tuple[str, str], Cases]) -> Figure:
    figure = Figure((8, 4), layout="constrained")
    for level, axes in zip(_LEVELS, figure.subplots(1, len(_LEVELS), sharey=True), strict=True):
        axes.plot([0, 1], [0, 1], color="0.7", linewidth=1)
        for sight, style in zip(_SIGHTS, ("o-", "s--"), strict=True):
            risk, is_fixed, weight, _ = pooled[level, sight]
            bins = np.digitize(risk, _EDGES)
            shown = np.bincount(bins) >= _MIN_PLOTTED
            total, given, got = (np.bincount(bins, weight * each)[shown] for each in (1, risk, is_fixed))
            axes.plot(given / total, got / total, style, label=sight)
        axes.set(title=level, xlabel="Risk given", ylabel="Share that got a fix", xlim=(0, 1), ylim=(0, 1))
        axes.label_outer()
        axes.legend(frameon=False)
    return figure
