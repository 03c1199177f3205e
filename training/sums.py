"""Sums over neighbours, for both networks.

Every sum goes through `sum_by`, and every softmax takes bounded scores and so needs no maximum. An exported network
then holds only `ScatterND`, which onnxruntime runs eight times as fast as `ScatterElements`.
"""

from torch import Tensor, nn
from torch_geometric.nn.aggr import Aggregation


def sum_by(values: Tensor, index: Tensor, size: int) -> Tensor:
    return values.new_zeros(size, *values.shape[1:]).index_add(0, index, values)


def rows(values: Tensor, index: Tensor) -> Tensor:
    """`values[index]`, with a much faster gradient."""
    return values.index_select(0, index)


def unnormalised(scores: Tensor, largest: float = 8.0) -> Tensor:
    return scores.clamp(-largest, largest).exp()


class Sum(Aggregation):  # type: ignore[misc]
    def forward(self, x: Tensor, index: Tensor, ptr: Tensor | None = None, dim_size: int = 0, dim: int = 0) -> Tensor:
        return sum_by(x, index, dim_size)

    __call__ = nn.Module.__call__  # without checks of the index, which cannot be exported
