"""Export a trained HDHGN to the ONNX file and manifest that `codedefect classify` loads."""

import copy
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from codedefect.base.networks import HDHGN
from codedefect.classify.front_end import read_tree
from codedefect.classify.hypergraph import hypergraph
from codedefect.classify.model import Naming, input_versions
from codedefect.classify.vocabulary import Vocabulary
from codedefect.source.languages import PYTHON

from ..weights import to_onnx, write_weights
from .network import Hdhgn

_SAMPLE = b"def first(a, b):\n    return second(a + b, 1)\n"
_AXES = {"nodes": ("value",), "tails": ("tail", "tail_edge"), "hyperedges": ("head", "edge_type")}


class Exported(nn.Module):
    """The module exported to ONNX. It maps one graph to class probabilities and each node's attention weight."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)
        for module in list(self.network.modules()):
            if isinstance(module, Hdhgn):
                module.set_submodule("embed", nn.Embedding.from_pretrained(module.embed.table().detach()))

    def forward(self, graph: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        graph_index = torch.zeros_like(graph["value"])
        logits, attention = self.network({**graph, "graph": graph_index, "nodes": (graph_index + 1).sum()[None]})
        return logits[0].softmax(0), attention


def export(
    network: nn.Module,
    vocabulary: Vocabulary,
    naming: Naming,
    most_nodes: int,
    about: Mapping[str, Any],
    folder: Path,
) -> None:
    """Write the weights to `folder`. `about` holds the training settings, which the manifest records."""
    sample = vocabulary.inputs(hypergraph(read_tree(_SAMPLE, PYTHON).tree))
    fields = {
        **asdict(naming),
        "most_nodes": most_nodes,
        **input_versions(),
        "training": about,
        "vocabulary": {name: codes.tolist() for name, codes in vocabulary._asdict().items()},
    }
    write_weights(HDHGN, to_onnx(Exported(network), sample, _AXES, ["chances", "attention"]), fields, folder)
