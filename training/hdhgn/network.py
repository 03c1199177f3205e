"""HDHGN, the heterogeneous directed hypergraph network that classifies syntax trees (its paper's equations 1 to 15).

A hyperedge joins the children in one field of a node (its tails) to that node (its head). So that it trains in few
epochs, this version adds a residual connection around each layer, and batch normalisation before the last MLP.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, linear
from torch_geometric.nn import GraphNorm, MessagePassing

from codedefect.classify.vocabulary import Vocabulary

from ..sums import Sum, gather_rows, softmax_numerators, sum_by

_LARGEST_SCORE = 20.0


@dataclass(frozen=True)
class Shape:
    """The hyperparameters of the architecture."""

    width: int = 64
    layers: int = 2
    heads: int = 8
    dropout: float = 0.1
    # The paper's three ablations turn these off.
    hyperedges: bool = True
    heterogeneous: bool = True
    directed: bool = True


class Output(NamedTuple):
    logits: Tensor  # [graphs, classes]
    attention: Tensor  # [nodes], each node's weight in its graph's pooled vector, averaged over the attention heads


class Hyperedges(NamedTuple):
    tail: Tensor  # [tails], the index of the tail node
    tail_edge: Tensor  # [tails], the hyperedge that it is a tail of
    head: Tensor  # [hyperedges], the index of the head node
    type: Tensor  # [hyperedges]


def _init_orthogonal(*layers: nn.Linear) -> None:
    """Initialise layers orthogonally, which preserves the scale of their inputs.

    A message passes through five of them in a row, and torch's default would shrink it too much to learn from.
    """
    for layer in layers:
        nn.init.orthogonal_(layer.weight)
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


class Embed(nn.Module):
    """Embeds nodes (equations 1 and 2). Node kinds and identifiers each have their own table and projection."""

    def __init__(self, vocabulary: Vocabulary, shape: Shape) -> None:
        super().__init__()
        self.kinds = nn.Embedding(len(vocabulary.kinds), shape.width)
        self.identifiers = nn.Embedding(len(vocabulary.identifiers), shape.width)
        self.project_kind = nn.Linear(shape.width, shape.width)
        self.project_identifier = nn.Linear(shape.width, shape.width) if shape.heterogeneous else self.project_kind
        nn.init.normal_(self.kinds.weight, std=0.9)
        nn.init.normal_(self.identifiers.weight, std=0.3)
        _init_orthogonal(self.project_kind, self.project_identifier)

    def table(self) -> Tensor:
        """Return the projected embeddings of all node kinds, followed by those of all identifiers."""
        values = self.kinds.num_embeddings + self.identifiers.num_embeddings
        return self.forward(torch.arange(values, device=self.kinds.weight.device))

    def forward(self, value: Tensor) -> Tensor:
        used, index = value.unique(return_inverse=True)
        first_identifier = self.kinds.num_embeddings
        kinds = self.kinds(used[used < first_identifier])
        identifiers = self.identifiers(used[used >= first_identifier] - first_identifier)
        return gather_rows(torch.cat([self.project_kind(kinds), self.project_identifier(identifiers)]), index)


class Attention(MessagePassing):  # type: ignore[misc]
    """Multi-head attention over messages, which are projected differently for a hyperedge's tails and its head.

    It serves both stages of a layer: nodes to hyperedges (equations 4 to 6), and back to nodes (equations 9 to 11).
    """

    of_head: Tensor

    def __init__(self, shape: Shape) -> None:
        if shape.width % shape.heads:
            raise ValueError(f"a width of {shape.width} cannot be split over {shape.heads} heads")
        super().__init__(aggr=Sum(), node_dim=0)
        self.as_tail = nn.Linear(shape.width, shape.width)
        self.as_head = nn.Linear(shape.width, shape.width) if shape.directed else self.as_tail
        self.query, self.key, self.value = (nn.Linear(shape.width, shape.width, bias=False) for _ in range(3))
        _init_orthogonal(self.as_tail, self.as_head, self.query, self.key, self.value)
        # Summing within attention heads and broadcasting over them are much faster as products with this
        # [heads, width] indicator matrix.
        self.register_buffer("of_head", torch.eye(shape.heads).repeat_interleave(shape.width // shape.heads, 1))

    def forward(self, tails: Tensor, heads: Tensor, queries: Tensor, target: Tensor, size: int) -> Tensor:
        """Return the attention-weighted sum of the messages to each target, as [size, width].

        The messages are the rows of `tails` followed by those of `heads`. `target` and `queries` have a row for each.
        """
        key, value = (
            torch.cat([_apply_composed(self.as_tail, then, tails), _apply_composed(self.as_head, then, heads)])
            for then in (self.key, self.value)
        )
        attention = softmax_numerators(
            (queries * key) @ (self.of_head.T * key.size(1) ** -0.5), _LARGEST_SCORE
        )  # [messages, heads]
        attention = attention / gather_rows(sum_by(attention, target, size), target)
        received: Tensor = self.propagate(target.expand(2, -1), value=value, attention=attention, size=(None, size))
        return received

    def message(self, value: Tensor, attention: Tensor) -> Tensor:
        return value * (attention @ self.of_head)


def _apply_composed(first: nn.Linear, then: nn.Linear, x: Tensor) -> Tensor:
    """Return `then(first(x))`. The weights are multiplied first, so the many rows of `x` need only one product."""
    return linear(x, then.weight @ first.weight, then.weight @ first.bias)


class Norm(GraphNorm):  # type: ignore[misc]
    """GraphNorm, with its means computed by `sum_by` so that it exports to fast ONNX."""

    def forward(self, x: Tensor, graph: Tensor, nodes: Tensor) -> Tensor:
        centred = x - gather_rows(sum_by(x, graph, nodes.size(0)) / nodes * self.mean_scale, graph)
        variance = sum_by(centred * centred, graph, nodes.size(0)) / nodes
        return torch.addcmul(self.bias, centred, gather_rows(self.weight * (variance + self.eps).rsqrt(), graph))


class HdhgConv(nn.Module):
    """One hypergraph convolution (equations 4 to 12): messages go from nodes to hyperedges, and back to nodes."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.to_edges, self.to_nodes = Attention(shape), Attention(shape)
        self.project_type = nn.Linear(shape.width, shape.width)
        self.update_received = nn.Linear(shape.width, shape.width, bias=False)
        self.update_own = nn.Linear(shape.width, shape.width)
        self.norm = Norm(shape.width)
        _init_orthogonal(self.project_type, self.update_received)

    def forward(self, x: Tensor, types: Tensor, edges: Hyperedges, graph: Tensor, nodes: Tensor) -> Tensor:
        """Return the new node vectors. `x` is [nodes, width] and `types` is [edge types, width]."""
        count = edges.head.size(0)
        edge = torch.cat([edges.tail_edge, torch.arange(count, device=x.device)])
        queries = gather_rows(self.to_edges.query(types), gather_rows(edges.type, edge))
        gathered = self.to_edges(gather_rows(x, edges.tail), gather_rows(x, edges.head), queries, edge, count)
        state = gathered + gather_rows(self.project_type(types), edges.type)  # [hyperedges, width]

        node = torch.cat([edges.tail, edges.head])
        queries = gather_rows(self.to_nodes.query(x), node)
        received = self.to_nodes(gather_rows(state, edges.tail_edge), state, queries, node, x.size(0))
        return elu(self.norm(self.update_received(received) + self.update_own(x), graph, nodes))


class ReadOut(nn.Module):
    """Attention pooling and the classifier MLP (equations 13 to 15), without the final softmax.

    Each attention head takes a weighted mean of the whole node vectors, not of a slice of them.
    """

    def __init__(self, classes: int, shape: Shape) -> None:
        super().__init__()
        self.score = nn.Linear(shape.width, shape.heads, bias=False)
        self.mlp = nn.Sequential(
            nn.BatchNorm1d(shape.heads * shape.width),
            nn.Dropout(shape.dropout),
            nn.Linear(shape.heads * shape.width, 4 * shape.width),
            nn.ELU(),
            nn.Dropout(shape.dropout),
            nn.Linear(4 * shape.width, classes),
        )

    def forward(self, x: Tensor, graph: Tensor, size: int) -> Output:
        attention = softmax_numerators(self.score(x), _LARGEST_SCORE)
        attention = attention / gather_rows(sum_by(attention, graph, size), graph)  # [nodes, heads]
        pooled = sum_by((attention[:, :, None] * x[:, None]).flatten(1), graph, size)
        return Output(self.mlp(pooled), attention.mean(1))


class Hdhgn(nn.Module):
    """The classifier. It takes `Vocabulary.inputs` of one or more graphs, collated as by `examples.batch`."""

    def __init__(self, vocabulary: Vocabulary, classes: int, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embed = Embed(vocabulary, shape)
        self.embed_type = nn.Embedding(len(vocabulary.fields), shape.width)  # equation 3
        self.layers = nn.ModuleList(HdhgConv(shape) for _ in range(shape.layers))
        self.read_out = ReadOut(classes, shape)
        nn.init.normal_(self.embed_type.weight, std=0.6)

    def forward(self, batch: Mapping[str, Tensor]) -> Output:
        edges = Hyperedges(batch["tail"], batch["tail_edge"], batch["head"], batch["edge_type"])
        if not self.shape.hyperedges:
            own = torch.arange(edges.tail.size(0), device=edges.tail.device)
            edges = Hyperedges(edges.tail, own, edges.head[edges.tail_edge], edges.type[edges.tail_edge])
        if not self.shape.heterogeneous:
            edges = edges._replace(type=torch.zeros_like(edges.type))
        x = self.embed(batch["value"])
        for layer in self.layers:
            x = x + layer(x, self.embed_type.weight, edges, batch["graph"], batch["nodes"][:, None])
        output: Output = self.read_out(x, batch["graph"], batch["nodes"].size(0))
        return output
