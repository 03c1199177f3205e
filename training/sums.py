"""Scatter, gather and softmax primitives for HAG-SDP and HDHGN, written so that they export to fast ONNX.

Every scatter sum goes through `sum_by`, and every softmax clamps its scores instead of subtracting their maximum. An
exported network then uses only `ScatterND`, which onnxruntime runs eight times as fast as `ScatterElements`.
"""

from torch import Tensor, nn
from torch_geometric.nn.aggr import Aggregation


def sum_by(values: Tensor, index: Tensor, size: int) -> Tensor:
    """Sum the rows of `values` into `size` rows, adding row `i` to row `index[i]` (a scatter sum)."""
    return values.new_zeros(size, *values.shape[1:]).index_add(0, index, values)


def gather_rows(values: Tensor, index: Tensor) -> Tensor:
    """Return `values[index]`, with a much faster backward pass than plain indexing has."""
    return values.index_select(0, index)


def softmax_numerators(scores: Tensor, clamp_at: float = 8.0) -> Tensor:
    """Return the numerators of a softmax: `exp(scores)`, with the scores clamped so that it cannot overflow."""
    return scores.clamp(-clamp_at, clamp_at).exp()


class Sum(Aggregation):  # type: ignore[misc]
    """A sum aggregation for torch_geometric that uses `sum_by`."""

    def forward(self, x: Tensor, index: Tensor, ptr: Tensor | None = None, dim_size: int = 0, dim: int = 0) -> Tensor:
        return sum_by(x, index, dim_size)

    __call__ = nn.Module.__call__  # skips Aggregation's index checks, which cannot be exported
