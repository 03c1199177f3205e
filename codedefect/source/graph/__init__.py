"""Build the graph of a file that the neural network reads.

It follows equations 1 to 3 of the HAG-SDP paper. Its nodes are the file, classes, functions and statements (the paper's
blocks), with tokens attached to them. Its four kinds of edge are control flow, data flow, syntax and calls.
"""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Floats, Ints, distinct
from codedefect.base.limits import MAX_STATEMENTS, require_at_most
from codedefect.source.graph.calls import call_edges
from codedefect.source.graph.data import data_edges
from codedefect.source.graph.edges import EdgeType
from codedefect.source.graph.features import node_features, node_kinds, unit_features
from codedefect.source.graph.flow import control_flow
from codedefect.source.graph.names import Scopes, mentions
from codedefect.source.graph.tokens import token_nodes
from codedefect.source.languages import Role
from codedefect.source.metrics import Metrics
from codedefect.source.outline import Outline

TEST_LINE = -2  # in `Graph.line_owner`, a line of an inline test


class Graph(NamedTuple):
    """The graph of a file: all of the network's input that depends only on the file's text."""

    kind: Ints  # [nodes]
    holder: Ints  # [nodes], the nearest enclosing function, class or file
    unit: Ints  # [nodes]
    lines: Ints  # [nodes], the lines of code that each owns
    node_features: Floats  # [nodes, NODE_FEATURES]
    unit_features: Floats  # [units, UNIT_FEATURES]
    token: Ints  # [tokens], hash buckets
    token_node: Ints  # [tokens]
    edges: Ints  # [3, edges]: source, target, type
    line_owner: Ints  # [lines], the node of each line of code; else -1, or TEST_LINE


def build_graph(outline: Outline, metrics: Metrics) -> Graph:
    """Build the graph of an outline, which must have at least one line of code."""
    nodes = outline.nodes
    require_at_most(MAX_STATEMENTS, len(nodes), "statements")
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


def split_graph(graph: Graph, line_starts: Ints) -> Iterator[Graph]:
    """Split the graph of a batch of joined files into one graph for each file.

    `line_starts` gives each file's first line in the batch.
    """
    is_root = graph.holder == np.arange(len(graph.holder))
    roots, file = is_root.nonzero()[0], is_root.cumsum() - 1
    root = roots[file]
    # Group the tokens by file. Nodes, units, edges and lines are already grouped.
    order = file[graph.token_node].astype(np.min_scalar_type(len(roots))).argsort(kind="stable")
    token, token_node = graph.token[order], graph.token_node[order]
    token_starts = file[token_node].searchsorted(np.arange(len(roots)))
    # Renumber nodes and units so that they count from 0 in each file.
    holder, unit, token_node = graph.holder - root, graph.unit - graph.unit[root], token_node - root[token_node]
    edges = graph.edges - root[graph.edges[0]] * np.array([[1], [1], [0]])
    line_owner = graph.line_owner - root[graph.line_owner.clip(0)]
    starts = np.array([roots, graph.unit[roots], token_starts, graph.edges[0].searchsorted(roots), line_starts])
    for bounds in pairwise([*starts.T.tolist(), [None] * len(starts)]):
        nodes, units, tokens, links, lines = map(slice, *bounds, strict=True)
        yield Graph(
            graph.kind[nodes],
            holder[nodes],
            unit[nodes],
            graph.lines[nodes],
            graph.node_features[nodes],
            graph.unit_features[units],
            token[tokens],
            token_node[tokens],
            edges[:, links],
            line_owner[lines],
        )


def _edges(outline: Outline) -> Ints:
    """Return all distinct edges as rows of source, target and type, sorted by source."""
    named, scopes = mentions(outline), Scopes(outline)
    flow = control_flow(outline, can_raise=(outline.count(Role.CALLEE) > 0).tolist())
    found = chain(flow, data_edges(outline, named, flow, scopes), call_edges(outline, named.calls, scopes))
    source, target, kind = np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, 3).T
    children = np.flatnonzero(outline.nodes.parent != np.arange(len(outline.nodes)))
    syntactic = _pack(outline.nodes.parent[children], children, EdgeType.SYNTAX)
    keys = distinct(np.append(_pack(source, target, kind), syntactic))
    return np.array([keys >> 32, keys >> 4 & 0xFFFFFFF, keys & 15])


def _pack(source: Ints, target: Ints, kind: Ints | int) -> Ints:
    """Pack each edge into one integer, so that edges can be sorted and deduplicated quickly."""
    return source.astype(np.int64) << 32 | target << 4 | kind
