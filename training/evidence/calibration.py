"""Measure HAG-SDP's calibration: of the files and functions that are given a risk of 30%, do 30% get a fix?"""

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
_PLOT_BIN_EDGES = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.9]
_MIN_PLOTTED = 30
_LEVELS, _HISTORY_MODES = ("Files", "Functions"), {"with history": True, "without history": False}


class Cases(NamedTuple):
    """The predicted risks, labels and sampling weights of a set of files or functions."""

    risk: Floats
    is_fixed: Floats
    weight: Floats
    top_weight: Floats  # the part of `weight` that lies in the riskiest TOP fraction of its snapshot


def calibration(stored: Iterable[Path], model: Model, plot: Path) -> str:
    """Save a reliability diagram to `plot`, and return a Markdown table of the calibration of the riskiest units."""
    found: dict[tuple[str, str], list[Cases]] = {
        (level, history_mode): [] for level in _LEVELS for history_mode in _HISTORY_MODES
    }
    for snapshot in (snapshot for path in stored for snapshot in load(path)):
        for history_mode, with_history in _HISTORY_MODES.items():
            both = _cases(snapshot if with_history else snapshot.without_history(), model, model.scales(with_history))
            for level, cases in zip(_LEVELS, both, strict=True):
                found[level, history_mode].append(cases)
    pooled = {key: Cases(*map(np.concatenate, zip(*parts, strict=True))) for key, parts in found.items()}
    _plot(pooled).savefig(plot, dpi=110, metadata={"Software": None})
    rows = [(", ".join(key), *(f"{figure:.3f}" for figure in _top_figures(cases))) for key, cases in pooled.items()]
    return table((f"The riskiest {TOP:.0%}", "Mean risk", "Share that got a fix", "Calibration error"), rows) + "\n"


def _cases(snapshot: Snapshot, model: Model, scales: Scales) -> tuple[Cases, Cases]:
    """Return the cases of a snapshot's files, and those of its functions."""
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
    """Return the mean risk, the fraction that got a fix, and the expected calibration error of the riskiest cases.

    The error is computed over bins of equal weight.
    """
    shares = cases.top_weight / cases.top_weight.sum()
    edges = np.quantile(cases.risk, np.arange(1, _BINS) / _BINS, weights=shares, method="inverted_cdf")
    gaps = np.bincount(np.digitize(cases.risk, edges), shares * (cases.risk - cases.is_fixed))
    return float(shares @ cases.risk), float(shares @ cases.is_fixed), float(np.abs(gaps).sum())


def _plot(pooled: dict[tuple[str, str], Cases]) -> Figure:
    figure = Figure((8, 4), layout="constrained")
    for level, axes in zip(_LEVELS, figure.subplots(1, len(_LEVELS), sharey=True), strict=True):
        axes.plot([0, 1], [0, 1], color="0.7", linewidth=1)
        for history_mode, style in zip(_HISTORY_MODES, ("o-", "s--"), strict=True):
            risk, is_fixed, weight, _ = pooled[level, history_mode]
            bins = np.digitize(risk, _PLOT_BIN_EDGES)
            shown = np.bincount(bins) >= _MIN_PLOTTED
            total, risk_sum, fixed_sum = (np.bincount(bins, weight * each)[shown] for each in (1, risk, is_fixed))
            axes.plot(risk_sum / total, fixed_sum / total, style, label=history_mode)
        axes.set(title=level, xlabel="Risk given", ylabel="Share that got a fix", xlim=(0, 1), ylim=(0, 1))
        axes.label_outer()
        axes.legend(frameon=False)
    return figure
