"""A network's view of whole snapshots, unit by unit, for calibration and evaluation."""

from dataclasses import dataclass

import numpy as np
import torch

from codedefect.arrays import Floats, Ints, Mask

from .batches import in_batches, tensors
from .dataset import Snapshot
from .hag_sdp import HagSdp
from .loss import by_unit, unit_files


@dataclass(frozen=True)
class Predictions:
    """A row for each unit. A file's row covers all of it, its functions included."""

    file: Ints  # the row of the unit's file
    reach: Floats
    expected: Floats  # the sum of its relative rates
    fixes: Floats
    lines: Floats
    weight: Floats
    history: Floats  # [units, HISTORY_FEATURES]
    context: Floats  # [CONTEXT_FEATURES] of any one file, which starts with the repository's

    @property
    def touches(self) -> Floats:
        return self.expected * self.reach

    @property
    def is_file(self) -> Mask:
        found: Mask = self.file == np.arange(len(self.file))
        return found


@torch.no_grad()
def predict(network: HagSdp, snapshot: Snapshot, with_history: bool) -> Predictions:
    examples = [example if with_history else example.without_history() for example in snapshot.examples]
    device = network.embed.weight.device
    parts, done = [], 0
    for part in in_batches([example.size for example in examples], 12_000):
        graph = tensors(examples[part], device)
        output = network(graph)
        amounts = output.log_rate.exp() * graph["exposure"], graph["fixes"], graph["lines"].float()
        files = unit_files(graph)
        sums = (by_unit(amount, graph) for amount in amounts)
        parts.append(
            [
                done + graph["file_unit"][files],
                output.log_reach.exp(),
                *sums,
                graph["weight"][files],
                graph["unit_history"],
            ]
        )
        done += len(files)
    file, reach, expected, fixes, lines, weight, history = (
        torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True)
    )
    return Predictions(
        file, reach, expected, fixes, lines, weight, history, examples[0].arrays["context"][0].astype(np.float32)
    )
