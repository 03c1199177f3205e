"""Turn the densities of a file's nodes into the scores of the file and its functions."""

import numpy as np

from codedefect.base.arrays import Floats, Ints, Records
from codedefect.history.features import HistoryFeatures
from codedefect.records.metrics import HISTORY_METRICS
from codedefect.records.unit import SIGNALS
from codedefect.records.unit_table import BLOCK, FACTORS
from codedefect.risk.code_features import CodeFeatures
from codedefect.risk.model import Prediction, Scales

_DIGITS = 6


def score_units(
    facts: CodeFeatures, past: HistoryFeatures, prediction: Prediction, scales: Scales
) -> tuple[Records, Records]:
    """The rows and blocks of a `UnitTable`."""
    rows, graph, density = facts.rows.copy(), facts.graph, prediction.density.astype(float)
    expected, touches = _with_file(prediction.expected[:, 0]), ablated_fix_counts(facts, prediction, scales)
    scores = np.array([risks_from_counts(touches, scales)[:, 0], expected / rows["lines"], expected])
    rows["risk"], rows["density"], rows["expected_fixes"] = risk, _, _ = _rounded(scores)
    rows["band"] = scales.function.band(risk)
    rows["band"][0] = scales.file.band(risk[:1])[0]
    for name, column in zip(FACTORS, (touches[:, :1] / touches[:, 1:]).T, strict=True):
        rows[name] = column
    if past.counts is not None:
        for name, column in zip((*HISTORY_METRICS, "last_change"), past.counts, strict=True):
            rows[name] = column
    rows["first_hottest"], rows["last_hottest"], _ = facts.spans[:, _hottest(graph.unit, density * (graph.lines > 0))]

    shown = graph.lines[1:].nonzero()[0] + 1
    shown = shown[graph.unit[shown].argsort(kind="stable")]
    blocks = np.empty(len(shown), BLOCK)
    blocks["start_line"], _, blocks["end_line"] = facts.spans[:, shown]
    blocks["density"] = _rounded(density[shown])
    bounds = graph.unit[shown].searchsorted(np.arange(len(rows) + 1))
    rows["blocks_from"], rows["blocks_to"] = bounds[:-1], bounds[1:]
    return rows, blocks


def fix_counts(prediction: Prediction) -> Floats:
    """[units, variants]: how many fixes are expected to touch each."""
    touches: Floats = _with_file(prediction.expected) * prediction.reach
    return touches


def ablated_fix_counts(facts: CodeFeatures, prediction: Prediction, scales: Scales) -> Floats:
    """The same, but that without its complexity a unit also has an ordinary size."""
    touches = fix_counts(prediction)
    ordinary = np.full(len(touches), scales.function.lines)
    ordinary[0] = scales.file.lines
    touches[:, 1 + SIGNALS.index("complexity")] *= ordinary / facts.rows["lines"]
    return touches


def risks_from_counts(touches: Floats, scales: Scales) -> Floats:
    """[units, variants]. A function's is never above its file's, which rounding must not make certain."""
    of_file = np.minimum(scales.file.risk(touches[:1]), 1 - 10**-_DIGITS)
    return np.concatenate([of_file, np.minimum(scales.function.risk(touches[1:]), of_file[0, 0])])


def _with_file(expected: Floats) -> Floats:
    """The file's row becomes that of all of it."""
    return np.concatenate([expected.sum(0, float, keepdims=True), expected[1:]])


def _rounded(values: Floats) -> Floats:
    """To significant digits, since a density can be very small."""
    scale = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(values + 1e-15)))
    rounded: Floats = np.rint(values * scale) / scale
    return rounded


def _hottest(unit: Ints, heat: Floats) -> Ints:
    """Each function's densest node, and the whole file's."""
    order = np.lexsort((-heat, unit))
    hottest = order[unit[order].searchsorted(np.arange(unit.max() + 1))]
    hottest[0] = heat.argmax()
    return hottest
