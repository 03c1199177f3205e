"""HDHGN's hypergraph (section IV-A): each field of a syntax node is a hyperedge from its children to that node."""

import zlib
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, Mask


class Tree(NamedTuple):
    """What a front end gives. The root is first, and parents come before their children. Texts stand as `text_hash`."""

    parent: Ints  # the root is its own
    field: Ints  # the name of the parent's field that holds the node
    value: Ints  # an AST node's kind, or an identifier's text
    is_identifier: Mask


class Hypergraph(NamedTuple):
    value: Ints  # [nodes]
    is_identifier: Mask  # [nodes]
    tail_edge: Ints  # [nodes - 1], the one hyperedge that has each node but the root in its tail
    head: Ints  # [hyperedges]
    edge_type: Ints  # [hyperedges]


def text_hash(text: bytes) -> int:
    return zlib.crc32(text)


def hypergraph(tree: Tree) -> Hypergraph:
    fields, tail_edge = np.unique(tree.parent[1:].astype(np.int64) << 32 | tree.field[1:], return_inverse=True)
    return Hypergraph(tree.value, tree.is_identifier, tail_edge, fields >> 32, fields & 0xFFFFFFFF)


def nodes_to_keep(tree: Tree, most_nodes: int) -> Ints:
    """The nodes to keep. A tree that is too large keeps its commonest leaves, each with its path to the root.

    Every value gets its first place before any gets its second, so that few nodes go to saying a thing twice.
    """
    if len(tree.parent) <= most_nodes:
        return np.arange(len(tree.parent))
    leaves = np.flatnonzero(np.bincount(tree.parent, minlength=len(tree.parent)) == 0)
    leaves = leaves[np.argsort(tree.value[leaves], kind="stable")]
    _, first, counts = np.unique(tree.value[leaves], return_index=True, return_counts=True)
    turn = np.arange(len(leaves)) - first.repeat(counts)
    parents, kept = tree.parent.tolist(), {0}
    for node in leaves[np.lexsort((leaves, -counts.repeat(counts), turn))[:most_nodes]].tolist():
        while node not in kept:
            kept.add(node)
            node = parents[node]
        if len(kept) >= most_nodes:
            break
    return np.array(sorted(kept)[:most_nodes])


def subtree(tree: Tree, kept: Ints) -> Tree:
    """`kept` is in order, and holds the parent of each node in it."""
    return Tree(kept.searchsorted(tree.parent[kept]), tree.field[kept], tree.value[kept], tree.is_identifier[kept])


def capped_hypergraph(tree: Tree, most_nodes: int) -> Hypergraph:
    return hypergraph(subtree(tree, nodes_to_keep(tree, most_nodes)))
