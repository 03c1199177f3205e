"""Sample files from snapshots, and collate them into the tensors for one step of HAG-SDP's training."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .dataset import Example, Snapshot, batch, snapshot_weight


class Group(NamedTuple):
    """Files of one snapshot that the loss ranks against each other: all that got a fix, and a sample of the rest."""

    examples: list[Example]
    stands_for: list[float]  # how many of the snapshot's files each represents
    fixes: int

    @property
    def size(self) -> int:
        """The number of nodes in all of the group's files."""
        return sum(example.size for example in self.examples)

    @property
    def weight(self) -> float:
        return snapshot_weight(self.fixes)


def draw(
    snapshots: Sequence[Snapshot], clean_share: float, hidden_history: float, rng: np.random.Generator
) -> list[Group]:
    """Sample one epoch's data: a group for each snapshot that has a fix, in random order.

    `clean_share` scales the probability of keeping a file without a fix. `hidden_history` is the probability that a
    group's history features are set to zero.
    """
    groups = []
    for snapshot in (snapshots[index] for index in rng.permutation(len(snapshots)).tolist() if snapshots[index].fixes):
        group, is_hidden = Group([], [], snapshot.fixes), rng.random() < hidden_history
        for example in snapshot.examples:
            share = 1 if example.is_fixed else min(1, clean_share * example.weight**0.5)
            if rng.random() < share:
                group.examples.append(example.without_history() if is_hidden else example)
                group.stands_for.append(example.weight / share)
        groups.append(group)
    return groups


def in_batches(sizes: Sequence[int], nodes: int) -> Iterator[slice]:
    """Split `sizes` into consecutive slices. Each but the last sums to at least `nodes`."""
    start = filled = 0
    for stop, size in enumerate(sizes, 1):
        filled += size
        if filled >= nodes or stop == len(sizes):
            yield slice(start, stop)
            start, filled = stop, 0


def tensors(examples: Sequence[Example], device: torch.device) -> dict[str, Tensor]:
    """Collate files into one batch of tensors on `device`."""
    return {name: torch.from_numpy(array).to(device) for name, array in batch(examples).items()}


def group_tensors(groups: Sequence[Group], device: torch.device) -> dict[str, Tensor]:
    """Collate groups into one batch, adding each file's `group` index and its `weight` in the loss."""
    graph = tensors([example for group in groups for example in group.examples], device)
    graph["group"] = torch.tensor(
        [number for number, group in enumerate(groups) for _ in group.examples], device=device
    )
    graph["weight"] = torch.tensor(
        [group.weight * count for group in groups for count in group.stands_for], device=device
    )
    return graph
