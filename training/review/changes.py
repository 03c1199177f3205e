"""The mined changes in memory, and their split into a training and a validation set."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.base.durations import YEAR
from codedefect.base.errors import RunError
from codedefect.review.line_inputs import line_inputs
from codedefect.review.verdict import line_sums
from codedefect.review.written import ChangeSize

from ..corpus import Repository
from ..hag_sdp.dataset import Example, load

_FULL_WEIGHT_LINES = 20


@dataclass(frozen=True, eq=False)
class Change:
    """A past change, with an example for each file. Its arrays have an item for each line of code that it added."""

    time: int
    files: list[Example]

    @cached_property
    def fixes(self) -> Floats:
        return np.concatenate([file.arrays["fixes"] for file in self.files])

    @property
    def is_fixed(self) -> bool:
        return bool(self.fixes.any())

    @property
    def weight(self) -> float:
        """How many of the repository's changes this one represents."""
        return self.files[0].weight

    @property
    def size(self) -> ChangeSize:
        return ChangeSize._make(self.files[0].arrays["size"][0].tolist())

    @property
    def table(self) -> Floats:
        return np.concatenate([file.arrays["line_table"] for file in self.files])

    @property
    def inputs(self) -> Floats:
        parts = (file.arrays for file in self.files)
        return np.concatenate([line_inputs(part["line_table"], part["line_unit"], self.size) for part in parts])

    @cached_property
    def sums(self) -> Floats:
        return line_sums(self.table)

    @property
    def targets(self) -> Floats:
        """Each line's share of the fixes, for a change that has any. They sum to 1, or to less in a small change."""
        shares: Floats = self.fixes / self.fixes.sum() * min(len(self.fixes) / _FULL_WEIGHT_LINES, 1) ** 0.5
        return shares


Split = dict[str, list[Change]]  # by repository, oldest first


def split(stored: Mapping[Repository, Path]) -> tuple[Split, Split]:
    """Load the changes, and return the training and validation sets.

    The `dev` repositories are the validation set. If there are none, each repository's newest year is held out.
    Training changes must then be a year older still, so that no fix is a label in both sets.
    """
    train: Split = {}
    validation: Split = {}
    for repository, path in stored.items():
        if changes := [Change(snapshot.time, snapshot.examples) for snapshot in load(path)]:
            (validation if repository.split == "dev" else train)[repository.title] = changes
    if not validation:
        validation = {name: [x for x in group if x.time > group[-1].time - YEAR] for name, group in train.items()}
        train = {name: [x for x in group if x.time <= group[-1].time - 2 * YEAR] for name, group in train.items()}
    for name, part in ("train", train), ("validate", validation):
        if len({change.is_fixed for change in all_changes(part)}) < 2:
            raise RunError(
                f"found too few changes with and without a later bug fix to {name} on; a repository needs over three "
                "years of history, and --fix-pattern says how its fixes are worded"
            )
    return train, validation


def all_changes(part: Split) -> list[Change]:
    return [change for changes in part.values() for change in changes]
