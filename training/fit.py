"""The training loop: AdamW with warm-up, cosine annealing, gradient clipping and early stopping."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from codedefect.errors import RunError
from codedefect.scoring.inputs import exposure

from .dataset import Example, Snapshot, batch
from .hag_sdp import HagSdp, Shape, Standardise, rows
from .loss import LossWeights, prediction_loss, structure_loss


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    epochs: int = 8
    patience: int = 3
    batch_nodes: int = 12_000
    learning_rate: float = 4e-3
    weight_decay: float = 0.05
    warm_up: float = 0.05  # of all steps
    clip: float = 1.0
    hidden_history: float = 0.15
    """The share of files shown without their history, so that one network also serves clones that have none."""
    clean_share: float = 0.35
    """The share of files without a fix that each epoch draws."""
    shape: Shape = field(default_factory=Shape)
    loss: LossWeights = field(default_factory=LossWeights)


class Item(NamedTuple):
    example: Example
    offset: float  # the logarithm of its snapshot's fixes per line
    weight: float

    @property
    def size(self) -> int:
        return self.example.size


def choose_device(name: str | None) -> torch.device:
    try:
        return torch.zeros(1, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError) as error:
        raise RunError(f"cannot train on {name}: {str(error).splitlines()[0]}") from error


def tensors(examples: Sequence[Example], device: torch.device) -> dict[str, Tensor]:
    arrays = batch(examples)
    arrays["exposure"] = exposure(arrays["lines"])
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def in_batches(sizes: Sequence[int], nodes: int) -> Iterator[slice]:
    start = filled = 0
    for stop, size in enumerate(sizes, 1):
        filled += size
        if filled >= nodes or stop == len(sizes):
            yield slice(start, stop)
            start, filled = stop, 0


def fit(
    train: Sequence[Snapshot],
    validation: Sequence[Snapshot],
    settings: Settings,
    device: torch.device,
    report: Callable[[str], None],
) -> HagSdp:
    """The network as it was after the epoch with the lowest loss on `validation`."""
    torch.manual_seed(settings.seed)
    chance = np.random.default_rng(settings.seed)
    items, held_out = _items(train), _items(validation)
    held_out = _draw(held_out, settings.clean_share, 0, np.random.default_rng(0))
    network = HagSdp(settings.shape).to(device)
    sample = _draw(items, settings.clean_share, settings.hidden_history, chance)[:2000]
    for layer, numbers in zip(network.standardise, network.numbers(_tensors(sample, device)), strict=True):
        assert isinstance(layer, Standardise)
        layer.fit(numbers)
    spill = nn.Parameter(torch.zeros(2, device=device))
    groups: list[dict[str, Any]] = [{"params": list(network.parameters())}, {"params": [spill], "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)

    def loss_of(part: Sequence[Item]) -> tuple[Tensor, Tensor]:
        graph = _tensors(part, device)
        log_rate, hidden = network(graph)
        loss = prediction_loss(log_rate + rows(graph["offset"], graph["file"]), graph, settings.loss, spill)
        return loss, structure_loss(hidden, graph["edge_index"])

    best, best_loss, best_epoch = network, math.inf, 0
    for epoch in range(settings.epochs):
        drawn = _draw(items, settings.clean_share, settings.hidden_history, chance)
        parts = _split(drawn, settings.batch_nodes)
        fixes_per_batch = _fixes(drawn) / len(parts)
        network.train()
        for step, part in enumerate(parts):
            for group in optimiser.param_groups:
                group["lr"] = learning_rate((epoch + (step + 0.5) / len(parts)) / settings.epochs, settings)
            loss, structure = loss_of(part)
            optimiser.zero_grad()
            (loss / fixes_per_batch + settings.loss.structure * structure).backward()
            nn.utils.clip_grad_norm_(network.parameters(), settings.clip)
            optimiser.step()
        network.eval()
        with torch.no_grad():
            total = sum(float(loss_of(part)[0]) for part in _split(held_out, settings.batch_nodes)) / _fixes(held_out)
        report(f"epoch {epoch + 1}/{settings.epochs}: validation loss {total:.4f}")
        if total < best_loss:
            best, best_loss, best_epoch = copy.deepcopy(network), total, epoch
        elif epoch - best_epoch >= settings.patience:
            break
    return best


def learning_rate(progress: float, settings: Settings) -> float:
    if progress < settings.warm_up:
        return settings.learning_rate * progress / settings.warm_up
    return settings.learning_rate * (1 + math.cos(math.pi * (progress - settings.warm_up) / (1 - settings.warm_up))) / 2


def _items(snapshots: Sequence[Snapshot]) -> list[Item]:
    """The offset leaves the network to rank within a repository. The weight keeps busy ones from drowning the rest."""
    items = []
    for snapshot in snapshots:
        if fixes := snapshot.fixes:
            offset, weight = math.log(fixes / snapshot.lines), (1 + fixes / 50) ** -0.5
            items += [Item(example, offset, weight * example.weight) for example in snapshot.examples]
    return items


def _draw(items: Sequence[Item], clean_share: float, hidden_history: float, chance: np.random.Generator) -> list[Item]:
    drawn = []
    for index in chance.permutation(len(items)):
        example, offset, weight = items[index]
        share = 1 if example.is_fixed else min(1, clean_share * example.weight**0.5)
        if chance.random() < share:
            drawn.append(
                Item(example.without_history() if chance.random() < hidden_history else example, offset, weight / share)
            )
    return drawn


def _split(items: Sequence[Item], nodes: int) -> list[Sequence[Item]]:
    return [items[part] for part in in_batches([item.size for item in items], nodes)]


def _fixes(items: Sequence[Item]) -> float:
    return sum(item.weight * float(item.example.arrays["fixes"].sum()) for item in items)


def _tensors(items: Sequence[Item], device: torch.device) -> dict[str, Tensor]:
    graph = tensors([item.example for item in items], device)
    graph["weight"] = torch.tensor([item.weight for item in items], device=device)
    graph["offset"] = torch.tensor([item.offset for item in items], device=device)
    return graph
