"""Describe each line of code that a change wrote: its text, its place in the change, its statement and its history.

Reviews, backtests and training all use `added_code`. The history is always the one before the change, so a review is
the same whether or not the change has been committed.
"""

from typing import Any, NamedTuple

import numpy as np

from codedefect.base.arrays import Floats, Ints, Mask
from codedefect.base.networks import HAG_SDP
from codedefect.history.features import HISTORY_FEATURES
from codedefect.history.index import CONTEXT_FEATURES
from codedefect.review.edit_features import EDIT_FEATURES, edit_features
from codedefect.review.file_diffs import FileDiff
from codedefect.review.novelty import NOVELTY_FEATURES
from codedefect.review.text_features import TEXT_FEATURES, text_features
from codedefect.risk.features import FileFeatures
from codedefect.risk.model import Prediction, load_model
from codedefect.risk.scorer import Inference
from codedefect.source.graph import Graph
from codedefect.source.graph.edges import EdgeType
from codedefect.source.graph.features import NODE_FEATURES, UNIT_FEATURES
from codedefect.source.languages import Role

FEATURE_VERSION = 2
"""Increase this when a feature changes its meaning but keeps its name."""
FLOW_FEATURES = (
    *("added", "replaced", "written_share", "reads_written", "reads_old", "feeds_written", "feeds_old"),
    *("calls_written", "calls_old", "called_by_written", "called_by_old", "parent_written", "children_written"),
)
"""What the change did to a statement, and to those that it exchanges data or calls with."""
_NEARBY = ("changes_60", "changes_700", "fixes_240", "fixes_700")
_NEARBY_LINES = 8
LINE_FEATURES = (
    *TEXT_FEATURES,
    *NOVELTY_FEATURES,
    *EDIT_FEATURES,
    *FLOW_FEATURES,
    *("kind", "parent_kind", "yearly_density", "unit_yearly_density", "file_yearly_density"),
    *(f"nearby_{name}" for name in _NEARBY),
    *NODE_FEATURES,
    *HISTORY_FEATURES,
    *(f"{level}_{name}" for level in ("unit", "file") for name in (*UNIT_FEATURES, *HISTORY_FEATURES)),
    *(f"context_{name}" for name in CONTEXT_FEATURES),
)


class AddedCode(NamedTuple):
    """The lines of code that a change wrote in one file."""

    file: FileDiff
    features: FileFeatures  # of the file after the change, with the history before it
    lines: Ints  # in the parsed text, from 0
    numbers: Ints  # the same lines as a user sees them in the file, from 1
    table: Floats  # [lines, LINE_FEATURES]
    flow: Floats  # [nodes, FLOW_FEATURES]

    @property
    def nodes(self) -> Ints:
        return self.features.code.graph.line_owner[self.lines]

    @property
    def units(self) -> Ints:
        nodes = self.nodes
        return self.features.code.graph.unit[nodes]


def line_versions() -> dict[str, Any]:
    """Return what the features depend on. Weights that were trained with anything else cannot be used."""
    return {"feature_version": FEATURE_VERSION, "features": list(LINE_FEATURES), HAG_SDP: load_model(None).checksum}


def added_code(file: FileDiff, written: Ints, novelty: Floats, inference: Inference) -> AddedCode | None:
    """Return the features of those `written` lines that are code and no imports, or None if none is.

    `novelty` has a row for each written line.
    """
    features, prediction = inference
    graph, history = features.code.graph, features.history
    code = np.flatnonzero(graph.line_owner >= 0)
    in_place = features.source.original_line_numbers(code + 1) - 1
    owners = graph.line_owner[code]
    is_import: Mask = graph.kind[owners] == Role.IMPORT.bit_length()
    is_written: Mask = np.isin(in_place, written) & ~is_import
    lines, places = code[is_written], in_place[is_written]
    if not len(lines):
        return None
    nodes = graph.line_owner[lines]
    units, parents = graph.unit[nodes], _parents(graph)
    flow = _flow_features(graph, parents, nodes, file.diff.older[places] >= 0)
    of_units = np.hstack([graph.unit_features, history.unit_features])
    text = features.source.text.split(b"\n")
    columns = [
        text_features([text[line] for line in lines.tolist()]),
        novelty[written.searchsorted(places)],
        edit_features(file, features, lines, places),
        flow[nodes],
        np.column_stack([graph.kind[nodes], graph.kind[parents][nodes]]),
        _yearly_densities(features, prediction)[nodes],
        _nearby_history(features, code)[is_written],
        graph.node_features[nodes],
        history.node_features[nodes],
        of_units[units],
        np.tile(np.append(of_units[0], history.context), (len(lines), 1)),
    ]
    return AddedCode(file, features, lines, places + 1, np.hstack(columns, dtype=np.float32), flow)


def _parents(graph: Graph) -> Ints:
    source, target, kind = graph.edges
    parents = np.zeros(len(graph.kind), np.intp)
    parents[target[kind == EdgeType.SYNTAX]] = source[kind == EdgeType.SYNTAX]
    return parents


def _flow_features(graph: Graph, parents: Ints, nodes: Ints, is_replacement: Mask) -> Floats:
    """Return [all nodes, FLOW_FEATURES], given the node of each written line."""
    size = len(graph.kind)
    written, replaced = np.bincount(nodes, minlength=size), np.bincount(nodes, is_replacement, size)
    columns = [written - replaced, replaced, written / np.maximum(graph.lines, 1)]
    data, calls = (graph.edges[:2, graph.edges[2] == kind] for kind in (EdgeType.DATA, EdgeType.CALL))
    for own, other in data[::-1], data, calls, calls[::-1]:
        columns += [np.bincount(own, written[other] > 0, size), np.bincount(own, written[other] == 0, size)]
    columns += [written[parents] > 0, np.bincount(parents[1:], written[1:] > 0, size)]
    return np.log1p(np.array(columns, np.float32).T)


def _yearly_densities(features: FileFeatures, prediction: Prediction) -> Floats:
    """Return the log of the fixes per line that the shipped HAG-SDP expects of each node, its unit and its file."""
    graph, lines = features.code.graph, features.code.rows["lines"]
    expected = prediction.expected[:, 0]
    of_units = expected / np.maximum(np.bincount(graph.unit, graph.lines), 1)
    columns = prediction.density, of_units[graph.unit], np.full(len(graph.kind), expected.sum() / lines[0])
    densities: Floats = np.log(np.column_stack(columns))
    return densities


def _nearby_history(features: FileFeatures, code: Ints) -> Floats:
    """Return, for each line of code, the sums of some history features over the lines of code around it."""
    nodes = features.code.graph.line_owner[code]
    columns = [HISTORY_FEATURES.index(name) for name in _NEARBY]
    own: Floats = features.history.node_features.take(columns, 1).take(nodes, 0)
    sums: Floats = np.pad(own, ((_NEARBY_LINES + 1, _NEARBY_LINES), (0, 0))).cumsum(0, float)
    width, count = 2 * _NEARBY_LINES + 1, len(code)
    in_window: Floats = sums[width:] - sums[:count]
    nearby: Floats = np.log1p(in_window.clip(0))
    return nearby
