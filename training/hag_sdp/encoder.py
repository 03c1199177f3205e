"""The graph encoder of HAG-SDP (the paper's equations 3 to 7). It embeds a file's code and uses no history."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, relu

from codedefect.source.graph.edges import EdgeType
from codedefect.source.graph.features import KINDS, NODE_FEATURES
from codedefect.source.graph.tokens import BUCKETS

from ..sums import gather_rows
from .layers import AttentionPool, EdgeAttention, Shape, Standardise


class Encoded(NamedTuple):
    """The encoder's node vectors and attention weights."""

    code: Tensor  # [nodes, read-out width], the input to the read-out
    hidden: Tensor  # [nodes, width], after message passing and before pooling
    # Both kinds of attention weights are unnormalised.
    node_attention: Tensor  # [nodes, 1], each node's weight in the pool of its function, class or file
    edge_attention: Tensor  # [edges and then their reverses, heads], in the last layer


class Encoder(nn.Module):
    """Embeds nodes and their tokens, passes messages along edges, and pools up the hierarchy to the file."""

    slot: Tensor  # maps a token's hash bucket to its row in `embed_token`

    def __init__(self, shape: Shape, node_features: int = len(NODE_FEATURES)) -> None:
        super().__init__()
        self.shape = shape
        width = shape.width
        self.standardise = Standardise(node_features)
        self.embed_numbers = nn.Linear(node_features, width)
        self.embed_kind = nn.Embedding(KINDS, width)
        self.embed_token = nn.Embedding(shape.vocabulary + 1, shape.token_width)
        self.register_buffer("slot", torch.zeros(BUCKETS, dtype=torch.long))
        self.pool_tokens = AttentionPool(shape.token_width, shape.attention)
        self.embed_tokens = nn.Linear(shape.token_width, width)
        self.embed = nn.Linear(width, width)
        self.edge_type = nn.Embedding(2 * EdgeType.COUNT, shape.edge_width)
        self.edge_source = nn.Linear(width, shape.edge_width, bias=False)
        self.edge_target = nn.Linear(width, shape.edge_width, bias=False)
        self.layers = nn.ModuleList(EdgeAttention(shape) for _ in range(shape.layers))
        self.pool_blocks, self.pool_methods, self.pool_file = (AttentionPool(width, shape.attention) for _ in range(3))
        self.join = nn.Linear((4 if shape.hierarchy else 1) * width, shape.read_out_width)
        nn.init.normal_(self.embed_token.weight, std=0.05)
        nn.init.normal_(self.embed_kind.weight, std=0.1)

    def choose_tokens(self, commonness: Tensor) -> None:
        """Give each of the most common tokens its own embedding. All other tokens share one."""
        common = commonness.argsort(descending=True, stable=True)[: self.shape.vocabulary]
        self.slot[common] = torch.arange(1, len(common) + 1, device=self.slot.device)

    def forward(self, graph: Mapping[str, Tensor]) -> Encoded:
        size, holder, file = graph["kind"].size(0), graph["holder"], graph["file"]

        # Equation 3: static and semantic features.
        x = self.embed_numbers(self.standardise(graph["node_static"])) + gather_rows(
            self.embed_kind.weight, graph["kind"]
        )
        if self.shape.tokens:
            tokens = gather_rows(self.embed_token.weight, gather_rows(self.slot, graph["token"]))
            pooled = self.pool_tokens(tokens, graph["token_node"], size)
            x = x + self.embed_tokens(dropout(pooled, self.shape.dropout, self.training))
        x = self.embed(relu(x))

        # Equation 4, for each edge and its reverse.
        edge_index = torch.cat([graph["edge_index"], graph["edge_index"].flip(0)], 1)
        edge_type = torch.cat([graph["edge_type"], graph["edge_type"] + EdgeType.COUNT])
        ends = gather_rows(self.edge_source(x), edge_index[0]) + gather_rows(self.edge_target(x), edge_index[1])
        edge_attr = torch.tanh(ends + gather_rows(self.edge_type.weight, edge_type))

        attention = torch.ones_like(edge_attr[:, :1])
        for layer in self.layers:
            x, attention = layer(x, edge_index, edge_attr)

        joined = x
        if self.shape.hierarchy:
            # Equation 7: blocks into methods, methods into classes, and everything into the file's context vector.
            methods = self.pool_blocks(x, holder, size)
            pooled = self.pool_methods(x + methods, holder, size)
            context = self.pool_file(x + pooled, file, graph["context"].size(0))
            # A block has no children to pool, so each node also gets the pooled vector of its container.
            joined = torch.cat([x, pooled, gather_rows(pooled, holder), gather_rows(context, file)], 1)
        return Encoded(self.join(joined), x, self.pool_blocks.attention(x), attention)
