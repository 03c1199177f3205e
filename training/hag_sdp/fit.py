"""The training loop of HAG-SDP: AdamW with warm-up, cosine annealing, gradient clipping and early stopping."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from codedefect.base.errors import RunError
from codedefect.source.graph.tokens import BUCKETS

from ..steps import learning_rate_factor
from .batches import Group, draw, group_tensors, in_batches
from .dataset import Snapshot
from .layers import Shape
from .loss import LossWeights, compound_loss, fix_loss
from .network import HagSdp


@dataclass(frozen=True)
class Settings:
    """The hyperparameters of a training run."""

    seed: int = 0
    epochs: int = 5
    patience: int = 3
    batch_nodes: int = 6000
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    clip: float = 1.0
    averaged_share: float = 0.15
    """The final weights are an exponential moving average over roughly this fraction of all steps."""
    hidden_history: float = 0.15
    """The share of snapshots shown without their history, so that one network also serves clones that have none."""
    clean_share: float = 0.35
    """Roughly the fraction of the stored files without a fix that each epoch samples."""
    shape: Shape = field(default_factory=Shape)
    loss: LossWeights = field(default_factory=LossWeights)


def fit(
    train: Sequence[Snapshot],
    validation: Sequence[Snapshot],
    settings: Settings,
    device: torch.device,
    report: Callable[[str], None],
) -> HagSdp:
    """Train a network, and return its averaged weights from the epoch with the lowest loss on `validation`."""
    torch.manual_seed(settings.seed)
    rng = np.random.default_rng(settings.seed)

    def draw_batches(
        snapshots: Sequence[Snapshot], hidden_history: float, rng: np.random.Generator
    ) -> list[list[Group]]:
        groups = draw(snapshots, settings.clean_share, hidden_history, rng)
        return [groups[part] for part in in_batches([group.size for group in groups], settings.batch_nodes)]

    held_out = draw_batches(validation, 0, np.random.default_rng(0))
    batches = draw_batches(train, settings.hidden_history, rng)
    network = HagSdp(settings.shape).to(device)
    sample = batches[:60]
    network.adapt(group_tensors([group for groups in sample for group in groups], device), _token_frequencies(train))
    decay = max(0, 1 - 1 / (settings.averaged_share * settings.epochs * len(batches)))
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(decay)).eval()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay, fused=True)

    def validation_loss(groups: Sequence[Group]) -> float:
        graph = group_tensors(groups, device)
        return float(fix_loss(averaged(graph), graph, settings.loss))

    best, best_loss, best_epoch = network, math.inf, 0
    for epoch in range(settings.epochs):
        fixes_per_batch = _weighted_fixes(batches) / len(batches)
        for step, groups in enumerate(batches):
            for part in optimiser.param_groups:
                part["lr"] = settings.learning_rate * learning_rate_factor(
                    (epoch + (step + 0.5) / len(batches)) / settings.epochs
                )
            graph = group_tensors(groups, device)
            optimiser.zero_grad()
            compound_loss(network(graph), graph, settings.loss, fixes_per_batch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), settings.clip)
            optimiser.step()
            averaged.update_parameters(network)
        with torch.no_grad():
            loss = sum(map(validation_loss, held_out)) / _weighted_fixes(held_out)
        report(f"epoch {epoch + 1}/{settings.epochs}: validation loss {loss:.4f}")
        if not math.isfinite(loss):
            raise RunError("training diverged: the validation loss is not a number; try another --seed")
        if loss < best_loss:
            best, best_loss, best_epoch = copy.deepcopy(cast(HagSdp, averaged.module)), loss, epoch
        elif epoch - best_epoch >= settings.patience:
            break
        batches = draw_batches(train, settings.hidden_history, rng)
    best.eval().settle([group_tensors(groups, device) for groups in sample])
    return best


def _weighted_fixes(batches: Sequence[Sequence[Group]]) -> float:
    """Return the number of fixes in the batches, weighted as in the loss."""
    return sum(group.weight * group.fixes for groups in batches for group in groups)


def _token_frequencies(snapshots: Sequence[Snapshot]) -> Tensor:
    """Return how common each token bucket is, as the upper quartile of its relative frequency over snapshots.

    A quantile is used so that a word which only a few projects use does not count as common.
    """
    tokens = (np.concatenate([example.arrays["token"] for example in snapshot.examples]) for snapshot in snapshots)
    return torch.from_numpy(np.quantile([np.bincount(each, minlength=BUCKETS) / len(each) for each in tokens], 0.75, 0))
