"""A network's view of whole snapshots, unit by unit, for calibration and evaluation."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from codedefect.base.arrays import Floats, Ints, Mask

from .batches import in_batches, tensors
from .dataset import Snapshot
from .loss import by_unit, unit_files


@dataclass(frozen=True)
class Predictions:
    """A row for each unit. A file's row covers all of it, its functions included."""

    context: Floats  # [CONTEXT_FEATURES] of any one file, which starts with the repository's
    file: Ints  # the row of the unit's file
    reach: Floats
    expected: Floats  # the sum of its nodes' rates
    fixes: Floats
    lines: Floats
    weight: Floats
    history: Floats  # [units, HISTORY_FEATURES]
    recent_fixes: Floats  # the shares of past fixes, faded by their age

    @property
    def touches(self) -> Floats:
        return self.expected * self.reach

    @property
    def is_file(self) -> Mask:
        found: Mask = self.file == np.arange(len(self.file))
        return found


@torch.no_grad()
def predict(model: nn.Module, snapshot: Snapshot, with_history: bool) -> Predictions:
    """`model` gives an `Output`, or its first two parts."""
    examples = (snapshot if with_history else snapshot.without_history()).examples
    device = next(model.parameters(), torch.zeros(0)).device
    parts, done = [], 0
    for part in in_batches([example.size for example in examples], 12_000):
        graph = tensors(examples[part], device)
        (log_rate, log_reach, *_), files, lines = model(graph), unit_files(graph), graph["exposure"]
        sums = (by_unit(amount, graph) for amount in (log_rate[:, 0].exp() * lines, graph["fixes"], lines))
        file, weight = done + graph["file_unit"][files], graph["weight"][files]
        parts.append([file, log_reach[:, 0].exp(), *sums, weight, graph["unit_history"], graph["unit_fixes"]])
        done += len(files)
    columns = (torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True))
    return Predictions(examples[0].arrays["context"][0].astype(np.float32), *columns)
