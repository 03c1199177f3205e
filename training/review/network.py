"""HAG-SDP's encoder on the graph after a change, trained for the same question as the trees and with their inputs.

Each node also knows what the change added or replaced there, and its data flow to and from changed statements. The
model card compares the two.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import batched

import numpy as np
import torch
from torch import Tensor, nn

from codedefect.base.arrays import Floats
from codedefect.review.line_inputs import LINE_INPUTS
from codedefect.source.graph.tokens import BUCKETS

from ..hag_sdp.batches import tensors
from ..hag_sdp.encoder import Encoder
from ..hag_sdp.layers import Shape, Standardise
from ..steps import learning_rate_factor
from ..sums import gather_rows, sum_by
from .changes import Change

_SHAPE = Shape(vocabulary=512, dropout=0.2, noise=0.3)
_EPOCHS, _BATCH_CHANGES, _LEARNING_RATE, _WEIGHT_DECAY = 3, 32, 2e-3, 0.3
_SAMPLE_CHANGES = 500


class LineNetwork(nn.Module):
    """Predicts a log rate for each added line, from its statement's place in the graph and from its `line_inputs`."""

    def __init__(self, node_features: int) -> None:
        super().__init__()
        width = _SHAPE.read_out_width
        self.encoder = Encoder(_SHAPE, node_features)
        self.standardise = Standardise(len(LINE_INPUTS), _SHAPE.noise)
        self.embed = nn.Linear(len(LINE_INPUTS), width)
        self.read_out = nn.Sequential(
            nn.ReLU(), nn.Dropout(_SHAPE.dropout), nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, 1)
        )
        self.shortcut = nn.Linear(len(LINE_INPUTS), 1)
        nn.init.zeros_(self.shortcut.weight)

    def forward(self, graph: Mapping[str, Tensor]) -> Tensor:
        lines = self.standardise(graph["line_inputs"])
        hidden = self.embed(lines) + gather_rows(self.encoder(graph).code, graph["line_node"])
        log_rate: Tensor = (self.read_out(hidden) + self.shortcut(lines))[:, 0].clamp(-15, 15)
        return log_rate


def fit(changes: Sequence[Change], device: torch.device) -> Callable[[Change], Floats]:
    """Train on changes that needed a fix, and return a function that gives the rates of a change's lines."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    sample = _collate(changes[:: len(changes) // _SAMPLE_CHANGES + 1], device)
    network = LineNetwork(sample["node_static"].size(1)).to(device)
    for layer, name in (network.standardise, "line_inputs"), (network.encoder.standardise, "node_static"):
        layer.fit(sample[name], torch.ones_like(sample[name][:, 0]) / len(sample[name]))
    network.encoder.choose_tokens(_changes_with_token(changes).to(device))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    order = np.concatenate([rng.permutation(len(changes)) for _ in range(_EPOCHS)]).tolist()
    batches = list(batched(order, _BATCH_CHANGES, strict=False))
    for step, numbers in enumerate(batches):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * learning_rate_factor((step + 0.5) / len(batches))
        chosen = [changes[number] for number in numbers]
        targets = torch.from_numpy(np.concatenate([change.targets for change in chosen])).to(device)
        change_of = torch.repeat_interleave(torch.tensor([len(change.fixes) for change in chosen], device=device))
        log_rate = network(_collate(chosen, device))
        log_share = log_rate - gather_rows(sum_by(log_rate.exp(), change_of, len(chosen)).log(), change_of)
        optimiser.zero_grad()
        (-(targets * log_share).sum() / _BATCH_CHANGES).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
    network.eval().requires_grad_(False)
    return lambda change: network(_collate([change], device)).exp().cpu().numpy()


def _collate(changes: Sequence[Change], device: torch.device) -> dict[str, Tensor]:
    graph = tensors([file for change in changes for file in change.files], device)
    graph["line_inputs"] = torch.from_numpy(np.concatenate([change.inputs for change in changes])).to(device)
    return graph


def _changes_with_token(changes: Sequence[Change]) -> Tensor:
    tokens = [np.unique(np.concatenate([file.arrays["token"] for file in change.files])) for change in changes]
    return torch.from_numpy(np.bincount(np.concatenate(tokens), minlength=BUCKETS))
