"""The compound loss (the paper's equations 9 and 10), with a Poisson term for the statements."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

from ..sums import rows, sum_by
from .network import Output


@dataclass(frozen=True)
class LossWeights:
    cross_entropy: float = 1.0
    focal: float = 0.5
    structure: float = 0.01
    poisson: float = 4.0
    level: float = 0.2
    focal_alpha: float = 0.75
    focal_gamma: float = 2.0


def by_unit(values: Tensor, graph: Mapping[str, Tensor]) -> Tensor:
    """Sum over each function's nodes, and over all of each file's."""
    files = graph["file_unit"]
    sums = sum_by(values, graph["unit"], graph["unit_static"].size(0))
    return sums.index_copy(0, files, sum_by(values, graph["file"], files.size(0)))


def unit_files(graph: Mapping[str, Tensor]) -> Tensor:
    units = torch.arange(graph["unit_static"].size(0), device=graph["unit"].device)
    return torch.bucketize(units, graph["file_unit"], right=True) - 1


def log_chance(expected: Tensor) -> Tensor:
    """Of at least one event: log(1 - exp(-expected))."""
    return torch.log(-torch.expm1(-expected.clamp(min=1e-9)))


def compound_loss(output: Output, graph: Mapping[str, Tensor], weights: LossWeights, fixes: float) -> Tensor:
    """`fixes` is how many a batch has on average."""
    return fix_loss(output, graph, weights) / fixes + weights.structure * structure_loss(
        output.encoded.hidden, graph["edge_index"]
    )


def _poisson(log_rate: Tensor, graph: Mapping[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """Each node's expected fixes once its group's are scaled to add up to the real number, and two losses.

    By the first, the network learns to rank within a repository and gains nothing by recognising one. The second holds
    its own mean rate near 1, for calibration to build on.
    """
    group, weight = rows(graph["group"], graph["file"]), rows(graph["weight"], graph["file"])
    exposure, fixes = weight * graph["exposure"], weight * graph["fixes"]
    lines, expected, real = (sum_by(x, group, int(group[-1]) + 1) for x in (exposure, exposure * log_rate.exp(), fixes))
    scaled = log_rate + rows((real / expected).log(), group)
    return scaled.exp() * graph["exposure"], -(fixes * scaled).sum(), (real * (expected / lines).log().square()).sum()


def fix_loss(output: Output, graph: Mapping[str, Tensor], weights: LossWeights) -> Tensor:
    """Poisson for statements, and cross-entropy and focal loss for functions and files, summed over the batch."""
    weight, fixes = graph["weight"], graph["fixes"]
    rate, poisson, level = _poisson(output.log_rate[:, 0], graph)
    expected = by_unit(rate, graph) * output.log_reach[:, 0].exp()
    is_fixed = by_unit(fixes, graph) > 0
    log_right = torch.where(is_fixed, log_chance(expected), -expected)  # log p_t
    alpha = torch.where(is_fixed, weights.focal_alpha, 1 - weights.focal_alpha)
    focal = -alpha * (1 - log_right.exp()) ** weights.focal_gamma * log_right
    of_units = (rows(weight, unit_files(graph)) * (weights.focal * focal - weights.cross_entropy * log_right)).sum()
    return of_units + weights.poisson * poisson + weights.level * level


def structure_loss(hidden: Tensor, edge_index: Tensor, sample: int = 2048) -> Tensor:
    """Edge reconstruction: the two ends of an edge should look more alike than two nodes that merely stand nearby."""
    if not edge_index.size(1):
        return hidden.new_zeros(())
    source, target = edge_index[:, torch.randint(edge_index.size(1), (sample,), device=hidden.device)]
    stranger = (target + torch.randint_like(target, 5, 50)) % hidden.size(0)
    margin = (rows(hidden, source) * (rows(hidden, target) - rows(hidden, stranger))).sum(1)
    return softplus(-margin / hidden.size(1) ** 0.5).mean()
