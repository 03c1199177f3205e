"""Build the hypergraph that the HDHGN classifier reads (section IV-A of its paper), and limit its size.

Each field of a syntax node becomes a directed hyperedge from the children in that field (the tail) to the node itself
(the head).
"""

import zlib
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, Mask


class Tree(NamedTuple):
    """A syntax tree as arrays with one element for each node, independent of the parser that produced it.

    The root is first, and parents come before their children. Names and texts are stored as their `text_hash`.
    """

    parent: Ints  # the root is its own parent
    field: Ints  # the name of the parent's field that holds the node
    value: Ints  # an AST node's kind, or an identifier's text
    is_identifier: Mask


class Hypergraph(NamedTuple):
    """A tree's nodes, joined by one hyperedge for each field of each parent."""

    value: Ints  # [nodes]
    is_identifier: Mask  # [nodes]
    tail_edge: Ints  # [nodes - 1], for each node but the root, the hyperedge whose tail contains it
    head: Ints  # [hyperedges], the parent node
    edge_type: Ints  # [hyperedges], the hash of the field's name


def text_hash(text: bytes) -> int:
    return zlib.crc32(text)


def hypergraph(tree: Tree) -> Hypergraph:
    """Convert a tree to its hypergraph."""
    # Each distinct (parent, field) pair, packed into one integer, is a hyperedge.
    fields, tail_edge = np.unique(tree.parent[1:].astype(np.int64) << 32 | tree.field[1:], return_inverse=True)
    return Hypergraph(tree.value, tree.is_identifier, tail_edge, fields >> 32, fields & 0xFFFFFFFF)


def nodes_to_keep(tree: Tree, most_nodes: int) -> Ints:
    """Return the sorted indices of at most `most_nodes` nodes that represent the tree.

    A tree that is too large keeps its most common leaves, each with its path to the root. Every distinct value is taken
    once before any is taken twice, so that few nodes are spent on repetition.
    """
    if len(tree.parent) <= most_nodes:
        return np.arange(len(tree.parent))
    leaves = np.flatnonzero(np.bincount(tree.parent, minlength=len(tree.parent)) == 0)
    leaves = leaves[np.argsort(tree.value[leaves], kind="stable")]
    _, first, counts = np.unique(tree.value[leaves], return_index=True, return_counts=True)
    occurrence = np.arange(len(leaves)) - first.repeat(counts)  # 0 for a value's first leaf, 1 for its second, ...
    parents, kept = tree.parent.tolist(), {0}
    for node in leaves[np.lexsort((leaves, -counts.repeat(counts), occurrence))[:most_nodes]].tolist():
        while node not in kept:
            kept.add(node)
            node = parents[node]
        if len(kept) >= most_nodes:
            break
    return np.array(sorted(kept)[:most_nodes])


def subtree(tree: Tree, kept: Ints) -> Tree:
    """Return the tree with only the `kept` nodes, which must be sorted and include the parent of each."""
    return Tree(kept.searchsorted(tree.parent[kept]), tree.field[kept], tree.value[kept], tree.is_identifier[kept])


def capped_hypergraph(tree: Tree, most_nodes: int) -> Hypergraph:
    """Return the hypergraph of the tree, pruned to at most `most_nodes` nodes."""
    return hypergraph(subtree(tree, nodes_to_keep(tree, most_nodes)))
