"""HAG-SDP, the hierarchical attention graph network: the encoded graph, history and metrics in one read-out.

The read-out (equations 8 and 9) is small, so a scan can run it again without each signal, to learn its reasons.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from codedefect.history.features import HISTORY_FEATURES
from codedefect.history.index import CONTEXT_FEATURES, PLACE_FEATURES
from codedefect.records.unit import SIGNALS, Signal
from codedefect.source.graph.features import UNIT_FEATURES

from ..sums import rows, sum_by
from .encoder import Encoded, Encoder
from .layers import Shape, Standardise

LEVELS = HISTORY_FEATURES, UNIT_FEATURES + HISTORY_FEATURES, UNIT_FEATURES + HISTORY_FEATURES + CONTEXT_FEATURES
"""The names of the numbers that the read-out has of a node, of its unit and of its file."""


class Output(NamedTuple):
    """Each fix counts 1, shared over the lines that it touches, so that rates add up over functions and files.

    The first variant is the code as it is. Each further one has one of SIGNALS taken away.
    """

    log_rate: Tensor  # [nodes, variants], of fixes per line, relative to the repository's mean
    log_reach: Tensor  # [units, variants], of how many fixes touch it for each one that its shares add up to
    encoded: Encoded


def signal_of(feature: str) -> Signal | None:
    """None for what a whole repository or language has in common."""
    if feature in HISTORY_FEATURES:
        return "fixes" if "fix" in feature else "changes"
    if feature in PLACE_FEATURES:
        return "surroundings"
    return "complexity" if feature in UNIT_FEATURES and feature != "has_grammar" else None


def kept(signals: Sequence[Signal | None]) -> Tensor:
    """[variants, len(signals)]: 0 where a variant lacks the signal."""
    return torch.tensor([[float(signal != without) for signal in signals] for without in ("", *SIGNALS)])


def numbers(graph: Mapping[str, Tensor]) -> list[Tensor]:
    """As LEVELS names them."""
    unit = torch.cat([graph["unit_static"], graph["unit_history"]], 1)
    return [graph["node_history"], unit, torch.cat([rows(unit, graph["file_unit"]), graph["context"]], 1)]


class Level(nn.Module):
    """Embeds the numbers of nodes, units or files. A signal is taken away by setting its numbers to their means."""

    kept: Tensor

    def __init__(self, features: Sequence[str], width: int, noise: float) -> None:
        super().__init__()
        self.standardise = Standardise(len(features), noise)
        self.embed = nn.Linear(len(features), width, bias=False)
        self.register_buffer("kept", kept(list(map(signal_of, features)))[:, None])

    def forward(self, x: Tensor, variants: int) -> Tensor:
        """[rows, variants, width]"""
        weight = (self.embed.weight * self.kept[:variants]).flatten(0, 1)
        return linear(self.standardise(x), weight).reshape(x.size(0), variants, -1)


class HagSdp(nn.Module):
    """Takes the arrays of `codedefect.risk.inputs`, for one file or several side by side."""

    mean_code: Tensor
    keeps_code: Tensor
    shift: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width = shape.read_out_width
        self.encoder = Encoder(shape)
        self.levels = nn.ModuleList(
            Level(features, width, shape.noise * share) for features, share in zip(LEVELS, (0, 0.5, 1), strict=True)
        )
        self.read_out = nn.Sequential(nn.ReLU(), nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, 2))
        self.register_buffer("mean_code", torch.zeros(width))
        self.register_buffer("keeps_code", kept(["code"]) > 0)
        self.register_buffer("shift", torch.zeros(1 + len(SIGNALS)))

    def adapt(self, sample: Mapping[str, Tensor], commonness: Tensor) -> None:
        """Before training: scale the numbers, and choose the tokens."""
        shares = _lines(sample) / _lines(sample).sum()
        self.encoder.standardise.fit(sample["node_static"], shares)
        self.encoder.choose_tokens(commonness)
        for level, values, row in zip(self.levels, numbers(sample), _rows_of_nodes(sample), strict=True):
            cast(Level, level).standardise.fit(values, sum_by(shares, row, len(values)))

    @torch.no_grad()
    def settle(self, samples: Sequence[Mapping[str, Tensor]]) -> None:
        """After training: note what ordinary code looks like.

        Most fixes go to a few statements, so the mean one has less than the mean rate. A shift makes up for that, or
        nearly all code would look worse than ordinary.
        """
        lines = torch.cat(list(map(_lines, samples))).sum()
        self.mean_code.copy_(torch.stack([_lines(each) @ self.encoder(each).code for each in samples]).sum(0) / lines)
        rates = torch.stack([_lines(each) @ self(each, len(self.shift)).log_rate.exp() for each in samples]).sum(0)
        self.shift += (rates[0] / rates).log() * ~self.keeps_code[:, 0]

    def forward(self, graph: Mapping[str, Tensor], variants: int = 1) -> Output:
        encoded: Encoded = self.encoder(graph)
        of_node, of_unit, of_file = (level(x, variants) for level, x in zip(self.levels, numbers(graph), strict=True))
        code = torch.where(self.keeps_code[:variants], encoded.code[:, None], self.mean_code)
        unit, holder = graph["unit"], graph["holder"]
        scores = self.read_out(code + of_node + rows(of_unit, unit) + rows(of_file, graph["file"]))
        heads_unit = (unit != rows(unit, holder)) | (holder == torch.arange(unit.size(0), device=unit.device))
        log_reach = sum_by(scores[..., 1] * heads_unit[:, None], unit, graph["unit_static"].size(0))
        return Output(scores[..., 0] + self.shift[:variants], log_reach, encoded)


def _rows_of_nodes(graph: Mapping[str, Tensor]) -> list[Tensor]:
    return [torch.arange(len(graph["unit"]), device=graph["unit"].device), graph["unit"], graph["file"]]


def _lines(sample: Mapping[str, Tensor]) -> Tensor:
    """That each node stands for. Means are over lines of code."""
    return sample["exposure"] * rows(sample["weight"], sample["file"])
