"""HDHGN's labelled examples, and the functions that build their vocabulary, batch them and split them."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from codedefect.base.arrays import Ints, distinct
from codedefect.classify.hypergraph import Hypergraph
from codedefect.classify.vocabulary import Vocabulary

Inputs = dict[str, Ints]


class Example(NamedTuple):
    """The hypergraph of one source file, with the index of its class."""

    graph: Hypergraph
    label: int
    origin: str  # its repository or file; the vocabulary counts an identifier once for each origin


def vocabulary_of(examples: Sequence[Example], least_origins: int, most_identifiers: int = 10_000) -> Vocabulary:
    """Return a vocabulary of all node kinds, all fields, and the identifiers used by the most origins.

    An identifier must occur in at least `least_origins` origins.
    """
    used = defaultdict(list)
    for graph, _, origin in examples:
        used[origin].append(graph.value[graph.is_identifier])
    codes, origins = np.unique(
        np.concatenate([_distinct_codes(each)[1:] for each in used.values()]), return_counts=True
    )
    order = np.argsort(-origins, kind="stable")[:most_identifiers]
    common = order[origins[order] >= least_origins]
    return Vocabulary(
        kinds=_distinct_codes(graph.value[~graph.is_identifier] for graph, _, _ in examples),
        identifiers=_distinct_codes([codes[common]]),
        fields=_distinct_codes(graph.edge_type for graph, _, _ in examples),
    )


def _distinct_codes(codes: Iterable[Ints]) -> Ints:
    """Return the sorted distinct values of `codes`, together with 0, which stands for an unknown value."""
    return distinct(np.concatenate([np.zeros(1, np.int64), *codes]))


def origin_weights(examples: Sequence[Example]) -> list[float]:
    """Return weights with a mean of 1, which are lower where one origin has many examples of a class."""
    sizes = Counter((origin, label) for _, label, origin in examples)
    weights = np.array([(10 + sizes[origin, label]) ** -0.7 for _, label, origin in examples])
    return list(map(float, weights / weights.mean()))


def counts(documents: Sequence[Ints], known: Ints) -> csr_array:
    """Return a sparse [documents, known] matrix of how often each code occurs. `known` must be sorted."""
    codes = np.concatenate(documents)
    row = np.arange(len(documents), dtype=np.int32).repeat(list(map(len, documents)))
    column = known.searchsorted(codes).clip(0, len(known) - 1).astype(np.int32)
    is_known = known[column] == codes
    return csr_array((np.ones(is_known.sum()), (row[is_known], column[is_known])), (len(documents), len(known)))


def batch(graphs: Sequence[Inputs], device: torch.device) -> dict[str, Tensor]:
    """Collate graphs into one, adding each node's `graph` index and each graph's number of `nodes`."""
    nodes, edges = (np.array([len(graph[name]) for graph in graphs]) for name in ("value", "head"))
    joined = {name: np.concatenate([graph[name] for graph in graphs]) for name in graphs[0]}
    first_node, first_edge = nodes.cumsum() - nodes, edges.cumsum() - edges
    joined["tail"] += first_node.repeat(nodes - 1)
    joined["tail_edge"] += first_edge.repeat(nodes - 1)
    joined["head"] += first_node.repeat(edges)
    joined |= {"graph": np.arange(len(graphs)).repeat(nodes), "nodes": nodes}
    return {name: torch.from_numpy(array).to(device) for name, array in joined.items()}


def split_622(examples: Sequence[Example]) -> list[list[Example]]:
    """Split the examples 6:2:2 into training, validation and test sets, stratified by class.

    Examples are assigned in the order of their graphs' hashes, so the split depends on no seed or input order.
    """
    by_label = defaultdict(list)
    for example in examples:
        by_label[example.label].append(example)
    parts: list[list[Example]] = [[], [], []]
    for class_examples in by_label.values():
        for number, example in enumerate(
            sorted(class_examples, key=lambda each: zlib.crc32(each.graph.value.tobytes()))
        ):
            parts[(0, 1, 0, 2, 0)[number % 5]].append(example)
    return parts
