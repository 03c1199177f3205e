"""Turn the network's output for a file into the risk, density and expected fixes of the file and its functions.

In every array over units, row 0 is the file and the other rows are its functions.
"""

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
    code: CodeFeatures, history: HistoryFeatures, prediction: Prediction, scales: Scales
) -> tuple[Records, Records]:
    """Return the `rows` (one for each unit) and `blocks` (line ranges with their density) of a `UnitTable`."""
    rows, graph, density = code.rows.copy(), code.graph, prediction.density.astype(float)
    expected, counts = _with_file_total(prediction.expected[:, 0]), ablated_fix_counts(code, prediction, scales)
    scores = np.array([risks_from_counts(counts, scales)[:, 0], expected / rows["lines"], expected])
    rows["risk"], rows["density"], rows["expected_fixes"] = risk, _, _ = _rounded(scores)
    rows["band"] = scales.function.band(risk)
    rows["band"][0] = scales.file.band(risk[:1])[0]
    # A signal's factor is the fix count with the signal divided by the fix count without it.
    for name, column in zip(FACTORS, (counts[:, :1] / counts[:, 1:]).T, strict=True):
        rows[name] = column
    if history.counts is not None:
        for name, column in zip((*HISTORY_METRICS, "last_change"), history.counts, strict=True):
            rows[name] = column
    rows["first_hottest"], rows["last_hottest"], _ = code.spans[:, _densest(graph.unit, density * (graph.lines > 0))]

    # Every node that owns lines, except the root, becomes a block. Blocks are grouped by unit.
    shown = graph.lines[1:].nonzero()[0] + 1
    shown = shown[graph.unit[shown].argsort(kind="stable")]
    blocks = np.empty(len(shown), BLOCK)
    blocks["start_line"], _, blocks["end_line"] = code.spans[:, shown]
    blocks["density"] = _rounded(density[shown])
    bounds = graph.unit[shown].searchsorted(np.arange(len(rows) + 1))
    rows["blocks_from"], rows["blocks_to"] = bounds[:-1], bounds[1:]
    return rows, blocks


def fix_counts(prediction: Prediction) -> Floats:
    """Return how many fixes are expected to touch each unit, with shape [units, variants]."""
    counts: Floats = _with_file_total(prediction.expected) * prediction.reach
    return counts


def ablated_fix_counts(code: CodeFeatures, prediction: Prediction, scales: Scales) -> Floats:
    """Return `fix_counts`, with the variant that leaves out complexity also rescaled to a unit of typical size."""
    counts = fix_counts(prediction)
    typical_lines = np.full(len(counts), scales.function.lines)
    typical_lines[0] = scales.file.lines
    counts[:, 1 + SIGNALS.index("complexity")] *= typical_lines / code.rows["lines"]
    return counts


def risks_from_counts(counts: Floats, scales: Scales) -> Floats:
    """Convert expected fix counts to risks, both with shape [units, variants].

    A function's risk is capped at its file's, and the file's is kept far enough below 1 that it never rounds to 1.
    """
    file_risk = np.minimum(scales.file.risk(counts[:1]), 1 - 10**-_DIGITS)
    return np.concatenate([file_risk, np.minimum(scales.function.risk(counts[1:]), file_risk[0, 0])])


def _with_file_total(expected: Floats) -> Floats:
    """Return `expected` with row 0 replaced by the total for the whole file, including its functions."""
    return np.concatenate([expected.sum(0, float, keepdims=True), expected[1:]])


def _rounded(values: Floats) -> Floats:
    """Round to significant digits rather than decimal places, since a density can be very small."""
    scale = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(values + 1e-15)))
    rounded: Floats = np.rint(values * scale) / scale
    return rounded


def _densest(unit: Ints, density: Floats) -> Ints:
    """Return the node with the highest density in each unit. For the file, all nodes are considered."""
    order = np.lexsort((-density, unit))
    densest = order[unit[order].searchsorted(np.arange(unit.max() + 1))]
    densest[0] = density.argmax()
    return densest
