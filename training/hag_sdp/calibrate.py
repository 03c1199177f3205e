"""Calibrate a trained HAG-SDP, in two steps.

The network predicts fix rates relative to a repository's mean. `Calibrated` turns them into absolute rates within 12
months. `fit_scales` then fits the curves from expected fixes to risk, the probability of at least one fix.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from codedefect.base.arrays import Floats, Mask
from codedefect.history.index import CONTEXT_FEATURES, REPOSITORY_FEATURES
from codedefect.risk.model import Scale, Scales

from ..sums import gather_rows, sum_by
from .loss import log_probability_of_any
from .network import HagSdp, Output, kept
from .predictions import Predictions

BANDS = {"file": {"high": 0.95, "medium": 0.5}, "function": {"high": 0.6, "medium": 0.2}}


class Calibrated(nn.Module):
    """Wraps the network so that it predicts absolute rates, in fixes per line within 12 months."""

    slopes: Tensor
    keeps_fixes: Tensor

    def __init__(self, network: HagSdp, snapshots: Sequence[Predictions]) -> None:
        """Fit the calibration to `snapshots`, the uncalibrated predictions both with and without history."""
        super().__init__()
        self.network = network
        self.intercept, slopes = _fit_base_rate(snapshots)
        self.recurrence = _recurrence(snapshots)
        self.register_buffer("slopes", torch.tensor(slopes, dtype=torch.float32))
        self.register_buffer("keeps_fixes", kept(["fixes"]).T)
        self.to(network.mean_code.device)

    def forward(self, graph: Mapping[str, Tensor], variants: int = 1) -> Output:
        output: Output = self.network(graph, variants)
        base_rate = self.intercept + (graph["context"] * self.slopes).sum(1, keepdim=True)
        log_rate = (output.log_rate + gather_rows(base_rate, graph["file"])).clamp(-20, 3)
        expected = sum_by(log_rate.exp() * graph["exposure"][:, None], graph["unit"], graph["unit_fixes"].size(0))
        recent_fixes = graph["unit_fixes"][:, None] * self.keeps_fixes[:, :variants]
        shortfall = (self.recurrence * (recent_fixes - 1) / expected).clamp(min=1)
        return output._replace(log_rate=log_rate + gather_rows(shortfall.log(), graph["unit"]))


def risks(units: Predictions, scales: Scales) -> Floats:
    """Return each unit's probability of getting a fix. A function's is capped at its file's."""
    file_risks = scales.file.risk(units.fix_count)
    caps: Floats = file_risks[units.file]
    return np.where(units.is_file, file_risks, np.minimum(scales.function.risk(units.fix_count), caps))


def fit_scales(snapshots: Sequence[Predictions]) -> Scales:
    """Fit the risk curves for files and for functions to `snapshots`, the calibrated network's predictions."""
    columns = [(units.fix_count, units.fixes > 0, units.weight, units.lines, units.is_file) for units in snapshots]
    joined: list[NDArray[Any]] = [np.concatenate(parts) for parts in zip(*columns, strict=True)]
    fix_count, is_fixed, weight, lines, is_file = joined

    def scale(level: str, mask: Mask) -> Scale:
        typical_lines = round(np.exp(np.average(np.log(lines[mask]), weights=(weight * lines)[mask])))
        factor, power = _fit_risk_curve(fix_count[mask], is_fixed[mask], weight[mask])
        return Scale(factor, power, typical_lines, **BANDS[level])

    return Scales(scale("file", is_file), scale("function", ~is_file))


def _recurrence(snapshots: Sequence[Predictions]) -> float:
    """Return the ratio of next year's fixes to recent fixes, among functions with more than one recent fix.

    `Calibrated` uses it as a floor: it expects at least this many fixes for each recent fix beyond the first. The
    network usually predicts that much anyway. The floor covers cases unlike the training data, such as a tiny
    repository in which one function is fixed every week.
    """
    columns = [(units.recent_fixes, units.fixes, units.weight, units.is_file) for units in snapshots]
    recent, next_year, weight, is_file = map(np.concatenate, zip(*columns, strict=True))
    weight = weight * (~is_file & (recent > 1))
    return round(float(weight @ next_year / (weight @ recent)), 3) if weight.any() else 0.0


def _fit_base_rate(snapshots: Sequence[Predictions]) -> tuple[float, Floats]:
    """Return the intercept and slopes of a Poisson regression of each snapshot's fixes on repository features.

    Without history the features are zero, so only the intercept applies.
    """
    size = len(REPOSITORY_FEATURES)
    features = _tensor([units.context[:size] for units in snapshots])
    expected = _tensor([(units.weight * units.expected)[units.is_file].sum() for units in snapshots])
    fixes = _tensor([units.fixes[units.is_file].sum() for units in snapshots])
    start = torch.log(fixes.sum() / expected.sum())

    def loss(parameters: Tensor) -> Tensor:
        log_mean = start + parameters[0] + features @ parameters[1:] + expected.log()
        return (log_mean.exp() - fixes * log_mean).sum() + 20 * parameters[1:].square().sum()

    parameters = _minimise(loss, 1 + size)
    return float(start + parameters[0]), np.pad(parameters[1:].numpy(), (0, len(CONTEXT_FEATURES) - size))


def _fit_risk_curve(expected: Floats, is_fixed: Mask, weight: Floats) -> tuple[float, float]:
    """Return the factor and power with which `1 - exp(-factor * expected ** power)` best predicts `is_fixed`."""
    log_expected, weights, fixed = _tensor(expected).log(), _tensor(weight), torch.from_numpy(is_fixed)

    def loss(parameters: Tensor) -> Tensor:
        events = (parameters[0] + parameters[1].exp() * log_expected).clamp(max=10).exp()
        return parameters.square().sum() - (weights * torch.where(fixed, log_probability_of_any(events), -events)).sum()

    factor, power = _minimise(loss, 2).exp().tolist()
    return round(factor, 4), round(power, 4)


def _minimise(loss: Callable[[Tensor], Tensor], size: int) -> Tensor:
    """Return the vector of `size` parameters that minimises `loss`, by L-BFGS from zero."""
    parameters = torch.zeros(size, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([parameters], max_iter=200, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        value = loss(parameters)
        value.backward()
        return value

    optimiser.step(step)
    return parameters.detach()


def _tensor(values: object) -> Tensor:
    return torch.from_numpy(np.array(values, np.float64))
