"""From rates relative to a repository to fixes within 12 months, and from those to the chance of meeting one."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from codedefect.base.arrays import Floats, Mask
from codedefect.history.index import CONTEXT_FEATURES, REPOSITORY_FEATURES
from codedefect.risk.model import Scale, Scales

from ..sums import rows, sum_by
from .loss import log_chance
from .network import HagSdp, Output, kept
from .predictions import Predictions

BANDS = {"file": {"high": 0.95, "medium": 0.5}, "function": {"high": 0.6, "medium": 0.2}}


class Calibrated(nn.Module):
    """The network with absolute rates: fixes per line within 12 months."""

    slopes: Tensor
    keeps_fixes: Tensor

    def __init__(self, network: HagSdp, snapshots: Sequence[Predictions]) -> None:
        """`snapshots` holds the bare network's views, both with and without history."""
        super().__init__()
        self.network = network
        self.intercept, slopes = _base_rate(snapshots)
        self.recurrence = _recurrence(snapshots)
        self.register_buffer("slopes", torch.tensor(slopes, dtype=torch.float32))
        self.register_buffer("keeps_fixes", kept(["fixes"]).T)
        self.to(network.mean_code.device)

    def forward(self, graph: Mapping[str, Tensor], variants: int = 1) -> Output:
        output: Output = self.network(graph, variants)
        base_rate = self.intercept + (graph["context"] * self.slopes).sum(1, keepdim=True)
        log_rate = (output.log_rate + rows(base_rate, graph["file"])).clamp(-20, 3)
        expected = sum_by(log_rate.exp() * graph["exposure"][:, None], graph["unit"], graph["unit_fixes"].size(0))
        recent_fixes = graph["unit_fixes"][:, None] * self.keeps_fixes[:, :variants]
        shortfall = (self.recurrence * (recent_fixes - 1) / expected).clamp(min=1)
        return output._replace(log_rate=log_rate + rows(shortfall.log(), graph["unit"]))


def risks(units: Predictions, scales: Scales) -> Floats:
    of_files = scales.file.risk(units.touches)
    return np.where(units.is_file, of_files, np.minimum(scales.function.risk(units.touches), of_files[units.file]))


def fit_scales(snapshots: Sequence[Predictions]) -> Scales:
    """`snapshots` holds the calibrated network's views."""
    columns = [(units.touches, units.fixes > 0, units.weight, units.lines, units.is_file) for units in snapshots]
    touches, is_fixed, weight, lines, is_file = map(np.concatenate, zip(*columns, strict=True))

    def scale(level: str, of: Mask) -> Scale:
        ordinary = round(np.exp(np.average(np.log(lines[of]), weights=(weight * lines)[of])))
        return Scale(*_curve(touches[of], is_fixed[of], weight[of]), ordinary, **BANDS[level])

    return Scales(scale("file", is_file), scale("function", ~is_file))


def _recurrence(snapshots: Sequence[Predictions]) -> float:
    """The fixes that a function got in the next year for each recent one, among those with more than one recent fix.

    `Calibrated` expects at least this many for each recent fix beyond the first. The network mostly says so itself. The
    floor is for what it has not seen, such as a tiny repository in which one function is fixed every week.
    """
    columns = [(units.recent_fixes, units.fixes, units.weight, units.is_file) for units in snapshots]
    recent, following, weight, is_file = map(np.concatenate, zip(*columns, strict=True))
    weight = weight * (~is_file & (recent > 1))
    return round(float(weight @ following / (weight @ recent)), 3) if weight.any() else 0.0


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


def _curve(expected: Floats, is_fixed: Mask, weight: Floats) -> tuple[float, float]:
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
