"""What the network reads. Training and scanning both go through here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from codedefect.base.arrays import Floats, Ints
from codedefect.history.features import HISTORY_FEATURES, HistoryFeatures
from codedefect.history.index import CONTEXT_FEATURES
from codedefect.source.graph import Graph
from codedefect.source.graph.features import NODE_FEATURES, UNIT_FEATURES
from codedefect.source.syntax import grammar_versions

FEATURE_VERSION = 3
"""Raise it when a feature, token or edge changes its meaning and keeps its name."""

Inputs = dict[str, NDArray[Any]]


def input_versions() -> dict[str, Any]:
    """What weights must have been trained with to mean anything here."""
    return {
        "feature_version": FEATURE_VERSION,
        "features": {
            "node": list(NODE_FEATURES),
            "unit": list(UNIT_FEATURES),
            "history": list(HISTORY_FEATURES),
            "context": list(CONTEXT_FEATURES),
        },
        "grammars": grammar_versions(),
    }


def network_inputs(graph: Graph, past: HistoryFeatures) -> Inputs:
    """A batch of one file. Every edge can be followed both ways, so the network adds the reversed ones itself."""
    return {
        "kind": graph.kind.astype(np.int64),
        "holder": graph.holder.astype(np.int64),
        "unit": graph.unit.astype(np.int64),
        "file": np.zeros(len(graph.kind), np.int64),
        "exposure": exposure(graph.lines),
        "node_static": graph.node_features,
        "node_history": past.node_features,
        "unit_static": graph.unit_features,
        "unit_history": past.unit_features,
        "unit_fixes": past.fixes,
        "file_unit": np.zeros(1, np.int64),
        "context": past.context[None],
        "token": graph.token.astype(np.int64),
        "token_node": graph.token_node.astype(np.int64),
        "edge_index": graph.edges[:2].astype(np.int64),
        "edge_type": graph.edges[2].astype(np.int64),
    }


def exposure(lines: Ints) -> Floats:
    """What a node's rate per line is multiplied by. One whose only line is another's still counts a little."""
    return np.maximum(lines, 0.05, dtype=np.float32)
