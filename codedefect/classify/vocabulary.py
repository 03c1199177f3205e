"""What the network reads. Training and classifying both go through here."""

from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.classify.hypergraph import Hypergraph


class Vocabulary(NamedTuple):
    """The codes that have an embedding, in order. Each list starts with 0, which stands for all that it lacks."""

    kinds: Ints
    identifiers: Ints
    fields: Ints

    def inputs(self, graph: Hypergraph) -> dict[str, Ints]:
        """A batch of one graph. Values count through the kinds, and then on through the identifiers."""
        identifier = len(self.kinds) + _places(self.identifiers, graph.value)
        return {
            "value": np.where(graph.is_identifier, identifier, _places(self.kinds, graph.value)).astype(np.int64),
            "tail": np.arange(1, len(graph.value), dtype=np.int64),
            "tail_edge": graph.tail_edge.astype(np.int64),
            "head": graph.head.astype(np.int64),
            "edge_type": _places(self.fields, graph.edge_type).astype(np.int64),
        }


def _places(known: Ints, codes: Ints) -> Ints:
    places = known.searchsorted(codes, "right") - 1
    return np.where(known[places] == codes, places, 0)
