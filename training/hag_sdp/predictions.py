"""Run a model over a snapshot, and collect its predictions and labels by unit for calibration and evaluation."""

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
    """The predictions and labels of one snapshot, with a row for each unit (a function or a whole file).

    A file's row covers the whole file, including its functions.
    """

    context: Floats  # [CONTEXT_FEATURES] of the first file; the leading ones describe the whole repository
    file: Ints  # the row of the unit's file
    reach: Floats  # converts summed shares of fixes to the number of fixes that touch the unit
    expected: Floats  # the predicted shares of fixes: rate times lines, summed over the unit's nodes
    fixes: Floats  # the label: the unit's summed shares of the next year's fixes
    lines: Floats
    weight: Floats  # the sampling weight of the unit's file
    history: Floats  # [units, HISTORY_FEATURES]
    recent_fixes: Floats  # the unit's shares of past fixes, decayed by their age

    @property
    def fix_count(self) -> Floats:
        """The expected number of fixes that touch each unit."""
        return self.expected * self.reach

    @property
    def is_file(self) -> Mask:
        found: Mask = self.file == np.arange(len(self.file))
        return found


@torch.no_grad()
def predict(model: nn.Module, snapshot: Snapshot, with_history: bool) -> Predictions:
    """Return the predictions of `model` for a snapshot. `model` returns an `Output`, or just its first two fields."""
    examples = (snapshot if with_history else snapshot.without_history()).examples
    device = next(model.parameters(), torch.zeros(0)).device
    parts, offset = [], 0
    for part in in_batches([example.size for example in examples], 12_000):
        graph = tensors(examples[part], device)
        (log_rate, log_reach, *_), files, lines = model(graph), unit_files(graph), graph["exposure"]
        sums = (by_unit(amount, graph) for amount in (log_rate[:, 0].exp() * lines, graph["fixes"], lines))
        file, weight = offset + graph["file_unit"][files], graph["weight"][files]
        parts.append([file, log_reach[:, 0].exp(), *sums, weight, graph["unit_history"], graph["unit_fixes"]])
        offset += len(files)
    columns = (torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True))
    return Predictions(examples[0].arrays["context"][0].astype(np.float32), *columns)
