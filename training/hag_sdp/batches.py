"""What one step of training sees: files drawn from a snapshot or two, as tensors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .dataset import Example, Snapshot, batch, snapshot_weight


class Group(NamedTuple):
    """Files of one snapshot, to be ranked against each other: all that got a fix, and a sample of the rest."""

    examples: list[Example]
    stands_for: list[float]  # how many of the snapshot's files each represents
    fixes: int

    @property
    def size(self) -> int:
        return sum(example.size for example in self.examples)

    @property
    def weight(self) -> float:
        return snapshot_weight(self.fixes)


def draw(
    snapshots: Sequence[Snapshot], clean_share: float, hidden_history: float, chance: np.random.Generator
) -> list[Group]:
    """A group for each snapshot that has a fix, in random order."""
    groups = []
    for snapshot in (snapshots[index] for index in chance.permutation(len(snapshots)) if snapshots[index].fixes):
        group, is_hidden = Group([], [], snapshot.fixes), chance.random() < hidden_history
        for example in snapshot.examples:
            share = 1 if example.is_fixed else min(1, clean_share * example.weight**0.5)
            if chance.random() < share:
                group.examples.append(example.without_history() if is_hidden else example)
                group.stands_for.append(example.weight / share)
        groups.append(group)
    return groups


def in_batches(sizes: Sequence[int], nodes: int) -> Iterator[slice]:
    start = filled = 0
    for stop, size in enumerate(sizes, 1):
        filled += size
        if filled >= nodes or stop == len(sizes):
            yield slice(start, stop)
            start, filled = stop, 0


def tensors(examples: Sequence[Example], device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in batch(examples).items()}


def group_tensors(groups: Sequence[Group], device: torch.device) -> dict[str, Tensor]:
    """With each file's `group` and `weight`."""
    graph = tensors([example for group in groups for example in group.examples], device)
    graph["group"] = torch.tensor(
        [number for number, group in enumerate(groups) for _ in group.examples], device=device
    )
    graph["weight"] = torch.tensor(
        [group.weight * count for group in groups for count in group.stands_for], device=device
    )
    return graph
