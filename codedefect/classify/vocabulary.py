"""Map a hypergraph's hashes to the embedding indices that the classifier reads, for both training and classifying."""

from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.classify.hypergraph import Hypergraph


class Vocabulary(NamedTuple):
    """The sorted hashes that have an embedding. Each array starts with 0, which stands for any unknown hash."""

    kinds: Ints
    identifiers: Ints
    fields: Ints

    def inputs(self, graph: Hypergraph) -> dict[str, Ints]:
        """Return the network's inputs for a batch of one graph.

        Node kinds and identifiers share one range of indices, with the identifiers after the kinds.
        """
        identifier = len(self.kinds) + _indices_in(self.identifiers, graph.value)
        return {
            "value": np.where(graph.is_identifier, identifier, _indices_in(self.kinds, graph.value)).astype(np.int64),
            "tail": np.arange(1, len(graph.value), dtype=np.int64),
            "tail_edge": graph.tail_edge.astype(np.int64),
            "head": graph.head.astype(np.int64),
            "edge_type": _indices_in(self.fields, graph.edge_type).astype(np.int64),
        }


def _indices_in(known: Ints, codes: Ints) -> Ints:
    """Return the index of each code in the sorted array `known`, or 0 if it is not there."""
    indices = known.searchsorted(codes, "right") - 1
    return np.where(known[indices] == codes, indices, 0)
