"""From rates relative to a repository to fixes within 12 months, and from those to the chance of meeting one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from codedefect.arrays import Floats
from codedefect.history.index import CONTEXT_FEATURES, REPOSITORY_FEATURES
from codedefect.scoring.model import Scale

from .loss import log_chance
from .predictions import Predictions

BANDS = {"file": {"high": 0.9, "medium": 0.5}, "function": {"high": 0.4, "medium": 0.15}}


@dataclass(frozen=True)
class Calibration:
    intercept: float
    slopes: Floats  # [CONTEXT_FEATURES]: with the intercept, the logarithm of the repository's fixes per line
    file: Scale
    function: Scale

    def risk(self, units: Predictions) -> Floats:
        expected = units.touches * np.exp(self.intercept + units.context @ self.slopes)
        of_files = self.file.risk(expected)
        return np.where(units.is_file, of_files, np.minimum(self.function.risk(expected), of_files[units.file]))


def calibrate(snapshots: Sequence[Predictions]) -> Calibration:
    """`snapshots` holds views both with and without history."""
    intercept, slopes = _base_rate(snapshots)
    expected = np.concatenate([units.touches * np.exp(intercept + units.context @ slopes) for units in snapshots])
    is_file = np.concatenate([units.is_file for units in snapshots])
    is_fixed = np.concatenate([units.fixes > 0 for units in snapshots])
    weight = np.concatenate([units.weight for units in snapshots])
    file, function = (
        Scale(*_curve(expected[chosen], is_fixed[chosen], weight[chosen]), **BANDS[level])
        for level, chosen in (("file", is_file), ("function", ~is_file))
    )
    return Calibration(intercept, slopes, file, function)


def _base_rate(snapshots: Sequence[Predictions]) -> tuple[float, Floats]:
    """A Poisson regression of each snapshot's fixes on its repository's past. Without history, only the intercept."""
    size = len(REPOSITORY_FEATURES)
    features = _tensor([units.context[:size] for units in snapshots])
    expected = _tensor([(units.weight * units.expected)[units.is_file].sum() for units in snapshots])
    fixes = _tensor([units.fixes[units.is_file].sum() for units in snapshots])
    start = torch.log(fixes.sum() / expected.sum())

    def loss(free: Tensor) -> Tensor:
        log_mean = start + free[0] + features @ free[1:] + expected.log()
        return (log_mean.exp() - fixes * log_mean).sum() + 20 * free[1:].square().sum()

    free = _minimise(loss, 1 + size)
    return float(start + free[0]), np.pad(free[1:].numpy(), (0, len(CONTEXT_FEATURES) - size))


def _curve(expected: Floats, is_fixed: np.ndarray, weight: Floats) -> tuple[float, float]:
    """The factor and power in `1 - exp(-factor * expected ** power)` that fit best."""
    log_expected, weights, fixed = _tensor(expected).log(), _tensor(weight), torch.from_numpy(is_fixed)

    def loss(free: Tensor) -> Tensor:
        events = (free[0] + free[1].exp() * log_expected).clamp(max=10).exp()
        return free.square().sum() - (weights * torch.where(fixed, log_chance(events), -events)).sum()

    factor, power = _minimise(loss, 2).exp().tolist()
    return round(factor, 4), round(power, 4)


def _minimise(loss: Callable[[Tensor], Tensor], size: int) -> Tensor:
    free = torch.zeros(size, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([free], max_iter=200, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        value = loss(free)
        value.backward()
        return value

    optimiser.step(step)
    return free.detach()


def _tensor(values: object) -> Tensor:
    return torch.from_numpy(np.array(values, np.float64))
