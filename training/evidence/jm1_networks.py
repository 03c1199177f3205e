"""The neural networks of the JM1 experiment, which classify a module from its 21 code metrics.

JM1 has no source code, so all modules share one graph and differ only in its node values. Syntax edges join the module
to four groups, and each group to its metrics. A data edge leads from a metric to each metric computed from it, and
control-flow edges join the McCabe metrics. There are no call edges.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, relu

from codedefect.base.arrays import Floats, Mask
from codedefect.source.graph.edges import EdgeType

from ..hag_sdp.layers import AttentionPool, EdgeAttention, Shape
from ..steps import learning_rate_factor
from ..sums import gather_rows

_GROUPS = {
    "lines": ("loc", "lOCode", "lOComment", "lOBlank", "locCodeAndComment"),
    "flow": ("v(g)", "ev(g)", "iv(g)", "branchCount"),
    "counts": ("uniq_Op", "uniq_Opnd", "total_Op", "total_Opnd"),
    "derived": ("n", "v", "l", "d", "i", "e", "b", "t"),
}
_FORMULAS = {
    "n": ("total_Op", "total_Opnd"),
    "v": ("n", "uniq_Op", "uniq_Opnd"),
    "d": ("uniq_Op", "uniq_Opnd", "total_Opnd"),
    "l": ("d",),
    "i": ("l", "v"),
    "e": ("d", "v"),
    "b": ("v",),
    "t": ("e",),
}
METRICS = [metric for group in _GROUPS.values() for metric in group]
_NODES = [*METRICS, *_GROUPS, "module"]
_HOLDERS = {metric: name for name, group in _GROUPS.items() for metric in group} | dict.fromkeys(_GROUPS, "module")
_LINKS = [
    *((holder, held, EdgeType.SYNTAX) for held, holder in _HOLDERS.items()),
    *((part, metric, EdgeType.DATA) for metric, parts in _FORMULAS.items() for part in parts),
    *((one, other, EdgeType.NEXT) for one, other in combinations(_GROUPS["flow"], 2)),
]
_SHAPE = Shape(width=16)
_EPOCHS, _BATCH, _LEARNING_RATE = 8, 128, 1e-2


def _edges() -> Tensor:
    """Return a [3, edges] tensor of sources, targets and types, with all edges followed by their reverses."""
    edges = torch.tensor([(_NODES.index(source), _NODES.index(target), kind) for source, target, kind in _LINKS]).T
    return torch.cat([edges, edges[[1, 0, 2]] + torch.tensor([[0], [0], [EdgeType.COUNT]])], 1)


class _Embed(nn.Module):
    """Embeds metric values, from [modules, metrics] to [modules, nodes, width]."""

    def __init__(self) -> None:
        super().__init__()
        self.of_value, self.of_node = (nn.Parameter(torch.randn(len(_NODES), _SHAPE.width)) for _ in range(2))

    def forward(self, values: Tensor) -> Tensor:
        return nn.functional.pad(values, (0, len(_NODES) - len(METRICS)))[..., None] * self.of_value + self.of_node / 2


class Hierarchical(nn.Module):
    """A network made of HAG-SDP's attention layers and pooling, over the graph of metrics."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.edges = _Embed(), _edges()
        self.holders = torch.tensor([_NODES.index(_HOLDERS.get(node, node)) for node in _NODES])
        self.edge_type = nn.Embedding(2 * EdgeType.COUNT, _SHAPE.edge_width)
        self.edge_source, self.edge_target = (nn.Linear(_SHAPE.width, _SHAPE.edge_width) for _ in range(2))
        self.layers = nn.ModuleList(EdgeAttention(_SHAPE) for _ in range(_SHAPE.layers))
        self.pool_metrics, self.pool_groups = (AttentionPool(_SHAPE.width, attends=True) for _ in range(2))
        self.read_out = nn.Sequential(nn.Linear(_SHAPE.width, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, values: Tensor) -> Tensor:
        x, first = self.embed(values).flatten(0, 1), torch.arange(len(values))[:, None] * len(_NODES)
        edge_index, holder = (self.edges[:2, None] + first).flatten(1), (self.holders + first).flatten()
        ends = gather_rows(self.edge_source(x), edge_index[0]) + gather_rows(self.edge_target(x), edge_index[1])
        edge_attr = torch.tanh(ends + self.edge_type(self.edges[2]).repeat(len(values), 1))
        for layer in self.layers:
            x, _ = layer(x, edge_index, edge_attr)
        pooled = self.pool_groups(x + self.pool_metrics(x, holder, len(x)), holder, len(x))
        scores: Tensor = self.read_out(pooled[len(_NODES) - 1 :: len(_NODES)])
        return scores


class Plain(nn.Module):
    """A baseline GNN: two graph convolutions over the graph of metrics, followed by mean pooling."""

    def __init__(self) -> None:
        super().__init__()
        adjacency = torch.eye(len(_NODES)).index_put(tuple(_edges()[:2]), torch.tensor(1.0))
        self.spread = adjacency / (adjacency.sum(0) * adjacency.sum(1, keepdim=True)).sqrt()
        self.embed = _Embed()
        self.layers = nn.ModuleList(nn.Linear(_SHAPE.width, _SHAPE.width) for _ in range(_SHAPE.layers))
        self.read_out = nn.Sequential(nn.Linear(_SHAPE.width, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, values: Tensor) -> Tensor:
        x = self.embed(values)
        for layer in self.layers:
            x = relu(layer(self.spread @ x))
        scores: Tensor = self.read_out(x.mean(1))
        return scores


def dense() -> nn.Module:
    return nn.Sequential(nn.Linear(len(METRICS), 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 1))


def convolutional() -> nn.Module:
    convolutions = nn.Conv1d(1, 16, 3, padding=1), nn.ReLU(), nn.Conv1d(16, 16, 3, padding=1), nn.ReLU()
    return nn.Sequential(nn.Unflatten(1, (1, -1)), *convolutions, nn.Flatten(), nn.Linear(16 * len(METRICS), 1))


class Learner:
    """Wraps a network in scikit-learn's `fit` and `decision_function` interface."""

    def __init__(self, build: Callable[[], nn.Module]) -> None:
        torch.manual_seed(0)
        self.network = build()

    def fit(self, values: Floats, is_defective: Mask, sample_weight: Floats) -> Learner:
        x, y, weight = (torch.tensor(array, dtype=torch.float32) for array in (values, is_defective, sample_weight))
        optimiser = torch.optim.AdamW(self.network.parameters(), fused=True)
        batches = [chosen for _ in range(_EPOCHS) for chosen in torch.randperm(len(x)).split(_BATCH)]
        for step, chosen in enumerate(batches):
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * learning_rate_factor((step + 0.5) / len(batches))
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(self.network(x[chosen])[:, 0], y[chosen], weight[chosen]).backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
            optimiser.step()
        return self

    @torch.no_grad()
    def decision_function(self, values: Floats) -> Floats:
        return np.asarray(self.network(torch.tensor(values, dtype=torch.float32))[:, 0])
