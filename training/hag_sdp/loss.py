"""The loss of HAG-SDP: the paper's compound loss (equations 9 and 10), plus a Poisson term for statements."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus

from ..sums import gather_rows, sum_by
from .network import Output


@dataclass(frozen=True)
class LossWeights:
    """The weights of the loss terms, and the parameters of the focal loss."""

    cross_entropy: float = 1.0
    focal: float = 0.5
    structure: float = 0.01
    poisson: float = 4.0
    level: float = 0.2  # of the penalty that keeps each snapshot's mean rate near 1
    focal_alpha: float = 0.75
    focal_gamma: float = 2.0


def by_unit(values: Tensor, graph: Mapping[str, Tensor]) -> Tensor:
    """Sum node values for each unit. A file's sum covers all its nodes, including those in its functions."""
    files = graph["file_unit"]
    sums = sum_by(values, graph["unit"], graph["unit_static"].size(0))
    return sums.index_copy(0, files, sum_by(values, graph["file"], files.size(0)))


def unit_files(graph: Mapping[str, Tensor]) -> Tensor:
    """Return the index of each unit's file in the batch."""
    units = torch.arange(graph["unit_static"].size(0), device=graph["unit"].device)
    return torch.bucketize(units, graph["file_unit"], right=True) - 1


def log_probability_of_any(expected: Tensor) -> Tensor:
    """Return the log probability of at least one Poisson event: `log(1 - exp(-expected))`."""
    return torch.log(-torch.expm1(-expected.clamp(min=1e-9)))


def compound_loss(output: Output, graph: Mapping[str, Tensor], weights: LossWeights, fixes: float) -> Tensor:
    """Return the training loss of a batch. `fixes`, the mean number of fixes per batch, normalises `fix_loss`."""
    return fix_loss(output, graph, weights) / fixes + weights.structure * structure_loss(
        output.encoded.hidden, graph["edge_index"]
    )


def _poisson(log_rate: Tensor, graph: Mapping[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """Return each node's expected fixes, the Poisson loss, and a penalty on each group's mean rate.

    Expected fixes are rescaled so that each group's total equals its observed total. The Poisson loss therefore teaches
    the network to rank within a repository, and gives no reward for recognising one. The penalty keeps the unscaled
    mean rate near 1, which calibration relies on.
    """
    group, weight = gather_rows(graph["group"], graph["file"]), gather_rows(graph["weight"], graph["file"])
    exposure, fixes = weight * graph["exposure"], weight * graph["fixes"]
    lines, expected, observed = (
        sum_by(x, group, int(group[-1]) + 1) for x in (exposure, exposure * log_rate.exp(), fixes)
    )
    scaled = log_rate + gather_rows((observed / expected).log(), group)
    return (
        scaled.exp() * graph["exposure"],
        -(fixes * scaled).sum(),
        (observed * (expected / lines).log().square()).sum(),
    )


def fix_loss(output: Output, graph: Mapping[str, Tensor], weights: LossWeights) -> Tensor:
    """Return the supervised loss, summed over the batch.

    It is a Poisson loss for statements, and cross-entropy and focal loss for functions and files.
    """
    weight, fixes = graph["weight"], graph["fixes"]
    rate, poisson, level = _poisson(output.log_rate[:, 0], graph)
    expected = by_unit(rate, graph) * output.log_reach[:, 0].exp()
    is_fixed = by_unit(fixes, graph) > 0
    log_p_true = torch.where(is_fixed, log_probability_of_any(expected), -expected)  # log p_t
    alpha = torch.where(is_fixed, weights.focal_alpha, 1 - weights.focal_alpha)
    focal = -alpha * (1 - log_p_true.exp()) ** weights.focal_gamma * log_p_true
    unit_loss = (
        gather_rows(weight, unit_files(graph)) * (weights.focal * focal - weights.cross_entropy * log_p_true)
    ).sum()
    return unit_loss + weights.poisson * poisson + weights.level * level


def structure_loss(hidden: Tensor, edge_index: Tensor, sample: int = 2048) -> Tensor:
    """Return the edge reconstruction loss: an edge's source should resemble its target more than a nearby node."""
    if not edge_index.size(1):
        return hidden.new_zeros(())
    source, target = edge_index[:, torch.randint(edge_index.size(1), (sample,), device=hidden.device)]
    negative = (target + torch.randint_like(target, 5, 50)) % hidden.size(0)
    margin = (gather_rows(hidden, source) * (gather_rows(hidden, target) - gather_rows(hidden, negative))).sum(1)
    return softplus(-margin / hidden.size(1) ** 0.5).mean()
