"""Labelled hypergraphs, their vocabulary, and batches of them."""

import zlib
from collections import defaultdict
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
    graph: Hypergraph
    label: int
    origin: str  # a word counts once for each origin that uses it


def vocabulary_of(examples: Sequence[Example], least_origins: int, most_identifiers: int = 10_000) -> Vocabulary:
    """The identifiers that most origins use, and all kinds and fields."""
    used = defaultdict(list)
    for graph, _, origin in examples:
        used[origin].append(graph.value[graph.is_identifier])
    codes, origins = np.unique(np.concatenate([_joined(each)[1:] for each in used.values()]), return_counts=True)
    order = np.argsort(-origins, kind="stable")[:most_identifiers]
    return Vocabulary(
        kinds=_joined(graph.value[~graph.is_identifier] for graph, _, _ in examples),
        identifiers=_joined([codes[order[origins[order] >= least_origins]]]),
        fields=_joined(graph.edge_type for graph, _, _ in examples),
    )


def _joined(codes: Iterable[Ints]) -> Ints:
    return distinct(np.concatenate([np.zeros(1, np.int64), *codes]))


def counts(documents: Sequence[Ints], known: Ints) -> csr_array:
    """[documents, known], how often each has each of the known codes, which are in order."""
    codes = np.concatenate(documents)
    row = np.arange(len(documents), dtype=np.int32).repeat(list(map(len, documents)))
    column = known.searchsorted(codes).clip(0, len(known) - 1).astype(np.int32)
    is_known = known[column] == codes
    return csr_array((np.ones(is_known.sum()), (row[is_known], column[is_known])), (len(documents), len(known)))


def batch(graphs: Sequence[Inputs], device: torch.device) -> dict[str, Tensor]:
    nodes, edges = (np.array([len(graph[name]) for graph in graphs]) for name in ("value", "head"))
    joined = {name: np.concatenate([graph[name] for graph in graphs]) for name in graphs[0]}
    first_node, first_edge = nodes.cumsum() - nodes, edges.cumsum() - edges
    joined["tail"] += first_node.repeat(nodes - 1)
    joined["tail_edge"] += first_edge.repeat(nodes - 1)
    joined["head"] += first_node.repeat(edges)
    joined |= {"graph": np.arange(len(graphs)).repeat(nodes), "nodes": nodes}
    return {name: torch.from_numpy(array).to(device) for name, array in joined.items()}


def split_622(examples: Sequence[Example]) -> list[list[Example]]:
    """Training, validation and test, class by class. A hash of each graph decides, so no seed or order does."""
    by_label = defaultdict(list)
    for example in examples:
        by_label[example.label].append(example)
    parts: list[list[Example]] = [[], [], []]
    for same in by_label.values():
        for number, example in enumerate(sorted(same, key=lambda each: zlib.crc32(each.graph.value.tobytes()))):
            parts[(0, 1, 0, 2, 0)[number % 5]].append(example)
    return parts
