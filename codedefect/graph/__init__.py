"""HAG-SDP's graph of one file (equations 1 to 3): class, method, block and token nodes, and four kinds of edge."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from codedefect.arrays import Floats, Ints, distinct
from codedefect.graph.calls import call_edges
from codedefect.graph.data import data_edges
from codedefect.graph.edges import EdgeType
from codedefect.graph.features import node_features, node_kinds, unit_features
from codedefect.graph.flow import control_flow
from codedefect.graph.names import Scopes, mentions
from codedefect.graph.tokens import token_nodes
from codedefect.languages import Role
from codedefect.metrics import Metrics
from codedefect.outline import Outline

TEST_LINE = -2


@dataclass(frozen=True)
class Graph:
    """Everything about a file that the network reads and that depends on the file's text alone."""

    kind: Ints  # [nodes]
    holder: Ints  # [nodes]
    unit: Ints  # [nodes]
    lines: Ints  # [nodes], the lines of code that each owns
    node_features: Floats  # [nodes, NODE_FEATURES]
    unit_features: Floats  # [units, UNIT_FEATURES]
    token: Ints  # [tokens]
    token_node: Ints  # [tokens]
    edges: Ints  # [3, edges]: source, target, type
    line_owner: Ints  # [lines], the node of each line of code; else -1, or TEST_LINE


def build_graph(outline: Outline, metrics: Metrics) -> Graph:
    """The file must have a line of code."""
    nodes = outline.nodes
    edges = _edges(outline)
    line_owner = np.where(outline.lines.is_code, outline.lines.owner, np.where(outline.lines.is_test, TEST_LINE, -1))
    lines = np.bincount(line_owner[outline.lines.is_code], minlength=len(nodes))
    return Graph(
        node_kinds(outline),
        nodes.holder,
        nodes.unit,
        lines,
        node_features(outline, lines, edges),
        unit_features(outline, metrics, edges),
        *token_nodes(outline),
        edges,
        line_owner,
    )


def _edges(outline: Outline) -> Ints:
    named, scopes = mentions(outline), Scopes(outline)
    flow = control_flow(outline, can_raise=(outline.count(Role.CALLEE) > 0).tolist())
    found = chain(flow, data_edges(outline, named, flow, scopes), call_edges(outline, named.calls, scopes))
    source, target, kind = np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, 3).T
    children = np.arange(1, len(outline.nodes))
    syntactic = _pack(outline.nodes.parent[1:], children, EdgeType.SYNTAX)
    keys = distinct(np.append(_pack(source, target, kind), syntactic))
    return np.array([keys >> 32, keys >> 4 & 0xFFFFFFF, keys & 15])


def _pack(source: Ints, target: Ints, kind: Ints | int) -> Ints:
    return source.astype(np.int64) << 32 | target << 4 | kind
