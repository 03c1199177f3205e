"""Turn the network's output for a file into the scores of the file and its functions.

A fix counts 1, shared among the lines that it touches. *Expected fixes* is the sum of those shares, and *density* is
that sum per line. A function's *fix count* is how many fixes are expected to touch it at all, which is higher because
one fix can span several functions. *Risk*, the chance of at least one fix, is calibrated from the fix count.

Arrays have one row for the file, then one for each function. Where they have columns, called variants, column 0 uses
all inputs and each later column leaves out one of `SIGNALS`, the groups of inputs such as past fixes or complexity.
"""

import numpy as np

from codedefect.base.arrays import Floats, Ints, Records
from codedefect.history.features import HistoryFeatures
from codedefect.records.reasons import UNUSUAL_BRANCHES
from codedefect.records.unit import SIGNALS
from codedefect.records.unit_table import BLOCK, FACTORS, HISTORY_COLUMNS
from codedefect.risk.code_features import CodeFeatures
from codedefect.risk.model import Prediction, Scales
from codedefect.source.graph import Graph
from codedefect.source.graph.features import NODE_FEATURES

_SIGNIFICANT_DIGITS = 6
_DECISIONS = NODE_FEATURES.index("decisions")


def score_units(
    code: CodeFeatures, history: HistoryFeatures, prediction: Prediction, scales: Scales
) -> tuple[Records, Records]:
    """Return the `rows` (one for each unit) and `blocks` (line ranges with their density) of a `UnitTable`."""
    rows, graph, density = code.rows.copy(), code.graph, prediction.density.astype(float)
    expected, counts = _with_file_total(prediction.expected[:, 0]), ablated_fix_counts(code, prediction, scales)
    risk = risks_from_counts(counts, scales)[:, 0]
    lines: Ints = rows["lines"]
    scores = _rounded(np.array([risk, expected / lines, expected]))
    rows["risk"], rows["density"], rows["expected_fixes"] = scores
    rows["band"] = scales.function.band(rows["risk"])
    rows["band"][0] = scales.file.band(rows["risk"][:1])[0]
    # For each signal, store by how much it multiplies the fix count. Reports give the largest as reasons.
    for name, column in zip(FACTORS, (counts[:, :1] / counts[:, 1:]).T, strict=True):
        rows[name] = column
    if history.counts is not None:
        for name, column in zip(HISTORY_COLUMNS, history.counts, strict=True):
            rows[name] = column
    first_line, last_line_of_header, last_line = code.spans
    heat = density * (graph.lines > 0)
    heat[0] = 0  # the file's node is no statement
    densest = _densest(graph.unit, heat, rows)
    rows["first_hottest"], rows["last_hottest"] = first_line[densest], last_line_of_header[densest]
    # A statement with unusually many branches can be a reason if it is hotter than its unit as a whole.
    branches = np.expm1(graph.node_features[:, _DECISIONS]).round()
    if (is_unusual := branches >= UNUSUAL_BRANCHES).any():
        unusual = _densest(graph.unit, heat * is_unusual, rows)
        rows["unusual_line"] = first_line[unusual]
        rows["unusual_branches"] = (branches * is_unusual)[unusual] * (heat[unusual] > rows["density"])

    block_nodes = _block_nodes(graph)
    blocks = np.empty(len(block_nodes), BLOCK)
    blocks["start_line"], blocks["end_line"] = first_line[block_nodes], last_line[block_nodes]
    blocks["density"] = _rounded(density[block_nodes])
    bounds = graph.unit[block_nodes].searchsorted(np.arange(len(rows) + 1))
    rows["blocks_from"], rows["blocks_to"] = bounds[:-1], bounds[1:]
    return rows, blocks


def _block_nodes(graph: Graph) -> Ints:
    """Return the statements that have lines outside their children, grouped by function. Each becomes a block."""
    nodes = graph.lines[1:].nonzero()[0] + 1
    return nodes[graph.unit[nodes].argsort(kind="stable")]


def blocks_of_lines(graph: Graph) -> tuple[Ints, Ints]:
    """Return the number of each line that belongs to a statement, and the index of that one's block."""
    nodes, block_of = _block_nodes(graph), np.zeros(len(graph.lines), np.intp)
    block_of[nodes] = np.arange(len(nodes))
    lines = np.flatnonzero(graph.line_owner > 0)
    return lines + 1, block_of.take(graph.line_owner[lines])


def fix_counts(prediction: Prediction) -> Floats:
    """Return how many fixes are expected to touch each unit, with shape [units, variants]."""
    counts: Floats = _with_file_total(prediction.expected) * prediction.reach
    return counts


def ablated_fix_counts(code: CodeFeatures, prediction: Prediction, scales: Scales) -> Floats:
    """Return `fix_counts`, but the variant without complexity also assumes a typical number of lines."""
    counts = fix_counts(prediction)
    typical_lines = np.full(len(counts), scales.function.lines)
    typical_lines[0] = scales.file.lines
    shrinkage: Floats = typical_lines / code.rows["lines"]
    counts[:, 1 + SIGNALS.index("complexity")] *= shrinkage
    return counts


def risks_from_counts(counts: Floats, scales: Scales) -> Floats:
    """Convert expected fix counts to risks, both with shape [units, variants].

    A function's risk is capped at its file's, and the file's is kept far enough below 1 that it never rounds to 1.
    """
    file_risk = np.minimum(scales.file.risk(counts[:1]), 1 - 10**-_SIGNIFICANT_DIGITS)
    return np.concatenate([file_risk, np.minimum(scales.function.risk(counts[1:]), file_risk[0, 0])])


def _with_file_total(expected: Floats) -> Floats:
    """Return `expected` with row 0 replaced by the total for the whole file, including its functions."""
    return np.concatenate([expected.sum(0, float, keepdims=True), expected[1:]])


def _rounded(values: Floats) -> Floats:
    """Round to significant digits rather than decimal places, since a density can be very small."""
    scale = 10.0 ** (_SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(values + 1e-15)))
    rounded: Floats = np.rint(values * scale) / scale
    return rounded


def _densest(unit: Ints, density: Floats, rows: Records) -> Ints:
    """Return the node with the highest density in each unit, including the functions that lie within it."""
    order = np.lexsort((-density, unit))
    densest = order[unit[order].searchsorted(np.arange(len(rows)))]
    highest, starts, ends = density[densest], rows["start_line"], rows["end_line"]
    for outer in np.flatnonzero(starts[1:] <= ends[:-1]).tolist():
        inner = slice(outer, max(int(starts.searchsorted(ends[outer], "right")), outer + 1))
        densest[outer] = densest[outer + (highest[inner] * (ends[inner] <= ends[outer])).argmax()]
    return densest
