"""Arrange a file's features as the input arrays of the HAG-SDP network, for both training and scanning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from codedefect.base.arrays import Floats, Ints
from codedefect.base.networks import GRAMMARS
from codedefect.history.features import HISTORY_FEATURES, HistoryFeatures
from codedefect.history.index import CONTEXT_FEATURES
from codedefect.source.grammar import grammar_versions
from codedefect.source.graph import Graph
from codedefect.source.graph.features import NODE_FEATURES, UNIT_FEATURES

FEATURE_VERSION = 3
"""Increase this when a feature, token or edge changes its meaning but keeps its name."""

Inputs = dict[str, NDArray[Any]]


def input_versions() -> dict[str, Any]:
    """Return the feature names and versions that a set of weights must have been trained with to be usable."""
    return {
        "feature_version": FEATURE_VERSION,
        "features": {
            "node": list(NODE_FEATURES),
            "unit": list(UNIT_FEATURES),
            "history": list(HISTORY_FEATURES),
            "context": list(CONTEXT_FEATURES),
        },
        GRAMMARS: grammar_versions(),
    }


def network_inputs(graph: Graph, history: HistoryFeatures) -> Inputs:
    """Return the network's inputs for a batch of one file. The network adds the reverse of each edge itself."""
    return {
        "kind": graph.kind.astype(np.int64),
        "holder": graph.holder.astype(np.int64),
        "unit": graph.unit.astype(np.int64),
        "file": np.zeros(len(graph.kind), np.int64),
        "exposure": exposure(graph.lines),
        "node_static": graph.node_features,
        "node_history": history.node_features,
        "unit_static": graph.unit_features,
        "unit_history": history.unit_features,
        "unit_fixes": history.fixes,
        "file_unit": np.zeros(1, np.int64),
        "context": history.context[None],
        "token": graph.token.astype(np.int64),
        "token_node": graph.token_node.astype(np.int64),
        "edge_index": graph.edges[:2].astype(np.int64),
        "edge_type": graph.edges[2].astype(np.int64),
    }


def exposure(lines: Ints) -> Floats:
    """Return the line counts by which each node's fixes per line are multiplied.

    A node that owns no line, because it shares its only line with another node, still gets a small positive value.
    """
    return np.maximum(lines, 0.05, dtype=np.float32)
