"""HAG-SDP, the hierarchical attention graph network, by the paper's equations 3 to 9."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, leaky_relu, relu
from torch_geometric.nn import MessagePassing

from codedefect.graph.edges import EdgeType
from codedefect.graph.features import KINDS, NODE_FEATURES, UNIT_FEATURES
from codedefect.graph.tokens import BUCKETS
from codedefect.history.features import HISTORY_FEATURES
from codedefect.history.index import CONTEXT_FEATURES

from ..sums import Sum, rows, sum_by, unnormalised


@dataclass(frozen=True)
class Shape:
    width: int = 32
    layers: int = 2
    heads: int = 4
    vocabulary: int = 256
    token_width: int = 16
    edge_width: int = 8
    dropout: float = 0.1
    noise: float = 0.4
    """Added in training to the file's standardised numbers, and half to the unit's, which would else give it away."""


class Output(NamedTuple):
    """Each fix counts 1, shared over the lines that it touches, so that rates add up over functions and files."""

    log_rate: Tensor  # [nodes], of fixes per line, relative to the repository's mean
    log_reach: Tensor  # [units], of how many fixes touch it for each one that its shares add up to
    hidden: Tensor  # [nodes, width]


class EdgeAttention(MessagePassing):  # type: ignore[misc]
    """Equations 5 and 6: multi-head attention over a node's neighbours that also reads the edges between them.

    `x` is [nodes, width], `edge_index` is [2, edges] and `edge_attr` is [edges, edge width]; the result is like `x`.
    """

    def __init__(self, shape: Shape) -> None:
        if shape.width % shape.heads:
            raise ValueError(f"a width of {shape.width} cannot be split over {shape.heads} heads")
        super().__init__(aggr=Sum(), node_dim=0)
        self.heads = shape.heads
        self.value = nn.Linear(shape.width, shape.width)
        # a^T [W_c e || W_h h_u || W_h h_v] is a sum of three terms, so each is computed where it is cheapest.
        self.score_edge = nn.Linear(shape.edge_width, shape.heads)
        self.score_source = nn.Linear(shape.width, shape.heads, bias=False)
        self.score_target = nn.Linear(shape.width, shape.heads, bias=False)
        self.head_weight = nn.Parameter(torch.zeros(shape.heads, 1))  # alpha
        self.mix = nn.Linear(shape.width, shape.width)  # the W_k, side by side
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        source, target = edge_index[0], edge_index[1]
        scores = self.score_edge(edge_attr) + rows(self.score_source(x), source) + rows(self.score_target(x), target)
        attention = unnormalised(leaky_relu(scores, 0.2))  # [edges, heads]
        value = self.value(x).unflatten(1, (self.heads, -1))  # [nodes, heads, width / heads]
        received = self.propagate(edge_index, value=value, attention=attention)
        scale = self.heads * self.head_weight.softmax(0) / (sum_by(attention, target, x.size(0))[..., None] + 1e-6)
        updated: Tensor = self.norm(x + relu(self.mix((received * scale).flatten(1))))
        return updated

    def message(self, value_j: Tensor, attention: Tensor) -> Tensor:
        return value_j * attention[..., None]


class AttentionPool(nn.Module):
    """Equation 7: each parent gets a weighted mean of its children."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1)

    def forward(self, x: Tensor, parent: Tensor, size: int) -> Tensor:
        attention = unnormalised(self.score(x))
        return sum_by(x * attention, parent, size) / (sum_by(attention, parent, size) + 1e-6)


class Standardise(nn.Module):
    """Centres features by their means in training, so that no score depends on the rest of its batch."""

    mean: Tensor
    spread: Tensor

    def __init__(self, size: int, noise: float) -> None:
        super().__init__()
        self.noise = noise
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def fit(self, sample: Tensor) -> None:
        self.mean.copy_(sample.mean(0))
        self.spread.copy_(sample.std(0, correction=0).clamp(min=0.25))

    def forward(self, x: Tensor) -> Tensor:
        x = ((x - self.mean) / self.spread).clamp(-8, 8)
        return x + self.noise * torch.randn_like(x) if self.training and self.noise else x


class HagSdp(nn.Module):
    """Takes the arrays of `codedefect.scoring.inputs`, for one file or several side by side."""

    slot: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        width, history = shape.width, len(HISTORY_FEATURES)
        unit = len(UNIT_FEATURES) + history
        sizes = len(NODE_FEATURES) + history, unit, unit + len(CONTEXT_FEATURES)
        self.standardise = nn.ModuleList(
            Standardise(size, shape.noise * share) for size, share in zip(sizes, (0, 0.5, 1), strict=True)
        )
        self.embed_numbers = nn.ModuleList(nn.Linear(size, 2 * width) for size in sizes)
        self.embed_kind = nn.Embedding(KINDS, 2 * width)
        self.embed_token = nn.Embedding(shape.vocabulary + 1, shape.token_width)
        self.register_buffer("slot", torch.zeros(BUCKETS, dtype=torch.long))
        self.pool_tokens = AttentionPool(shape.token_width)
        self.embed_tokens = nn.Linear(shape.token_width, 2 * width)
        self.embed = nn.Linear(2 * width, width)
        self.edge_type = nn.Embedding(2 * EdgeType.COUNT, shape.edge_width)
        self.edge_source = nn.Linear(width, shape.edge_width, bias=False)
        self.edge_target = nn.Linear(width, shape.edge_width, bias=False)
        self.layers = nn.ModuleList(EdgeAttention(shape) for _ in range(shape.layers))
        self.pool_blocks, self.pool_methods, self.pool_file = (AttentionPool(width) for _ in range(3))
        self.read_out = nn.Sequential(nn.Linear(4 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 2))
        nn.init.normal_(self.embed_token.weight, std=0.05)
        nn.init.normal_(self.embed_kind.weight, std=0.1)

    def adapt(self, sample: Mapping[str, Tensor], commonness: Tensor) -> None:
        """Before training: scale the numbers, and give the commonest tokens an embedding. The rest share one."""
        for layer, numbers in zip(self.standardise, self.numbers(sample), strict=True):
            cast(Standardise, layer).fit(numbers)
        common = commonness.argsort(descending=True, stable=True)[: self.shape.vocabulary]
        self.slot[common] = torch.arange(1, len(common) + 1, device=self.slot.device)

    @staticmethod
    def numbers(graph: Mapping[str, Tensor]) -> list[Tensor]:
        """The static and historical features of nodes, of units and of files."""
        unit = torch.cat([graph["unit_static"], graph["unit_history"]], 1)
        file = torch.cat([rows(unit, graph["file_unit"]), graph["context"]], 1)
        return [torch.cat([graph["node_static"], graph["node_history"]], 1), unit, file]

    def forward(self, graph: Mapping[str, Tensor]) -> Output:
        size, holder, file = graph["kind"].size(0), graph["holder"], graph["file"]

        # Equation 3: static, semantic and historical features.
        levels = zip(self.embed_numbers, self.standardise, self.numbers(graph), strict=True)
        of_node, of_unit, of_file = (embed(standardise(numbers)) for embed, standardise, numbers in levels)
        tokens = self.pool_tokens(
            rows(self.embed_token.weight, rows(self.slot, graph["token"])), graph["token_node"], size
        )
        x = of_node + rows(of_unit, graph["unit"]) + rows(of_file, file) + rows(self.embed_kind.weight, graph["kind"])
        x = self.embed(relu(x + self.embed_tokens(dropout(tokens, self.shape.dropout, self.training))))

        # Equation 4, for each edge and its reverse.
        edge_index = torch.cat([graph["edge_index"], graph["edge_index"].flip(0)], 1)
        edge_type = torch.cat([graph["edge_type"], graph["edge_type"] + EdgeType.COUNT])
        ends = rows(self.edge_source(x), edge_index[0]) + rows(self.edge_target(x), edge_index[1])
        edge_attr = torch.tanh(ends + rows(self.edge_type.weight, edge_type))

        for layer in self.layers:
            x = layer(x, edge_index, edge_attr)

        # Equation 7: blocks into methods, methods into classes, and everything into the file's context vector.
        methods = self.pool_blocks(x, holder, size)
        pooled = self.pool_methods(x + methods, holder, size)
        context = self.pool_file(x + pooled, file, graph["context"].size(0))

        # Equations 8 and 9. A block has no children, so it also reads the pool that it is part of.
        joined = torch.cat([x, pooled, rows(pooled, holder), rows(context, file)], 1)
        scores = self.read_out(joined)
        unit = graph["unit"]
        heads_unit = (unit != rows(unit, holder)) | (holder == torch.arange(size, device=holder.device))
        return Output(scores[:, 0], sum_by(scores[:, 1] * heads_unit, unit, graph["unit_static"].size(0)), x)
