"""The hyperparameters and layers of HAG-SDP. Equation numbers refer to its paper, which docs/model.md cites."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, relu
from torch_geometric.nn import MessagePassing

from ..sums import Sum, gather_rows, softmax_numerators, sum_by


@dataclass(frozen=True)
class Shape:
    """The hyperparameters of the architecture."""

    width: int = 32
    layers: int = 2
    heads: int = 4
    vocabulary: int = 256
    token_width: int = 16
    edge_width: int = 8
    read_out_width: int = 64
    dropout: float = 0.1
    noise: float = 0.2
    """The standard deviation of the noise that training adds to standardised file features.

    Unit features get half as much. Without noise, the network could recognise a file by its exact feature values.
    """
    # Ablations turn these off.
    hierarchy: bool = True
    attention: bool = True
    edge_features: bool = True
    tokens: bool = True


class EdgeAttention(MessagePassing):  # type: ignore[misc]
    """Multi-head graph attention whose scores also depend on edge features (equations 5 and 6)."""

    def __init__(self, shape: Shape) -> None:
        if shape.width % shape.heads:
            raise ValueError(f"a width of {shape.width} cannot be split over {shape.heads} heads")
        super().__init__(aggr=Sum(), node_dim=0)
        self.shape = shape
        self.value = nn.Linear(shape.width, shape.width)
        # a^T [W_c e || W_h h_u || W_h h_v] is a sum of three terms, so each is computed where it is cheapest.
        self.score_edge = nn.Linear(shape.edge_width, shape.heads)
        self.score_source = nn.Linear(shape.width, shape.heads, bias=False)
        self.score_target = nn.Linear(shape.width, shape.heads, bias=False)
        self.head_weight = nn.Parameter(torch.zeros(shape.heads, 1))  # alpha
        self.mix = nn.Linear(shape.width, shape.width)  # the heads' matrices W_k, concatenated
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> tuple[Tensor, Tensor]:
        """Return the updated `x`, and the unnormalised attention weights as [edges, heads].

        `x` is [nodes, width], `edge_index` is [2, edges] and `edge_attr` is [edges, edge width].
        """
        source, target, heads = edge_index[0], edge_index[1], self.shape.heads
        scores = gather_rows(self.score_source(x), source) + gather_rows(self.score_target(x), target)
        if self.shape.edge_features:
            scores = scores + self.score_edge(edge_attr)
        attention = softmax_numerators(leaky_relu(scores, 0.2)) if self.shape.attention else torch.ones_like(scores)
        value = self.value(x).unflatten(1, (heads, -1))  # [nodes, heads, width / heads]
        received = self.propagate(edge_index, value=value, attention=attention)
        scale = heads * self.head_weight.softmax(0) / (sum_by(attention, target, x.size(0))[..., None] + 1e-6)
        return self.norm(x + relu(self.mix((received * scale).flatten(1)))), attention

    def message(self, value_j: Tensor, attention: Tensor) -> Tensor:
        return value_j * attention[..., None]


class AttentionPool(nn.Module):
    """Attention pooling (equation 7): each parent gets a weighted mean of its children's vectors."""

    def __init__(self, width: int, attends: bool) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1)
        self.attends = attends

    def attention(self, x: Tensor) -> Tensor:
        return softmax_numerators(self.score(x)) if self.attends else torch.ones_like(x[:, :1])

    def forward(self, x: Tensor, parent: Tensor, size: int) -> Tensor:
        attention = self.attention(x)
        return sum_by(x * attention, parent, size) / (sum_by(attention, parent, size) + 1e-6)


class Standardise(nn.Module):
    """Standardises features with fixed statistics from training, so that no score depends on the rest of its batch."""

    mean: Tensor
    spread: Tensor

    def __init__(self, size: int, noise: float = 0) -> None:
        super().__init__()
        self.noise = noise
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def fit(self, sample: Tensor, shares: Tensor) -> None:
        """Set the mean and standard deviation from `sample`, weighting its rows by `shares`, which sum to 1."""
        self.mean.copy_(shares @ sample)
        self.spread.copy_((shares @ (sample - self.mean).square()).sqrt().clamp(min=0.25))

    def forward(self, x: Tensor) -> Tensor:
        x = ((x - self.mean) / self.spread).clamp(-8, 8)
        return x + self.noise * torch.randn_like(x) if self.training and self.noise else x
