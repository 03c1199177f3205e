"""HAG-SDP, the hierarchical attention graph network that predicts a rate of bug fixes for each node of a file's graph.

A read-out MLP (the paper's equations 8 and 9) combines the encoded graph with history features and code metrics. The
inputs are grouped into signals, such as past fixes or complexity. The read-out is small, so a scan can explain a score
by running it again with each signal masked.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from codedefect.history.features import HISTORY_FEATURES
from codedefect.history.index import CONTEXT_FEATURES, FOLDER_FEATURES
from codedefect.records.unit import SIGNALS, Signal
from codedefect.source.graph.features import UNIT_FEATURES

from ..sums import gather_rows, sum_by
from .encoder import Encoded, Encoder
from .layers import Shape, Standardise

LEVELS = HISTORY_FEATURES, UNIT_FEATURES + HISTORY_FEATURES, UNIT_FEATURES + HISTORY_FEATURES + CONTEXT_FEATURES
"""The names of the read-out's features at each level: the node, its unit (function or file), and its file."""


class Output(NamedTuple):
    """The network's predictions.

    Each fix counts as 1, divided among the lines that it touches, so that rates add up over functions and files.
    Variant 0 uses all inputs. Each further variant has one of SIGNALS masked.
    """

    log_rate: Tensor  # [nodes, variants], log of fixes per line, relative to the repository's mean
    log_reach: Tensor  # [units, variants], log of (fixes that touch the unit / its summed shares of fixes)
    encoded: Encoded


def signal_of(feature: str) -> Signal | None:
    """Return the signal that a feature belongs to, or None if it describes a whole repository or language."""
    if feature in HISTORY_FEATURES:
        return "fixes" if "fix" in feature else "changes"
    if feature in FOLDER_FEATURES:
        return "surroundings"
    return "complexity" if feature in UNIT_FEATURES and feature != "has_grammar" else None


def kept(signals: Sequence[Signal | None]) -> Tensor:
    """Return a [variants, len(signals)] mask that is 0 where the variant masks the signal, and 1 elsewhere."""
    return torch.tensor([[float(signal != without) for signal in signals] for without in ("", *SIGNALS)])


def numbers(graph: Mapping[str, Tensor]) -> list[Tensor]:
    """Return the feature matrices of the nodes, units and files, with the columns that LEVELS names."""
    unit = torch.cat([graph["unit_static"], graph["unit_history"]], 1)
    return [graph["node_history"], unit, torch.cat([gather_rows(unit, graph["file_unit"]), graph["context"]], 1)]


class Level(nn.Module):
    """Embeds the features of nodes, units or files. A signal is masked by setting its features to their means."""

    kept: Tensor

    def __init__(self, features: Sequence[str], width: int, noise: float) -> None:
        super().__init__()
        self.standardise = Standardise(len(features), noise)
        self.embed = nn.Linear(len(features), width, bias=False)
        self.register_buffer("kept", kept(list(map(signal_of, features)))[:, None])

    def forward(self, x: Tensor, variants: int) -> Tensor:
        """Return the embeddings of the rows of `x` as [rows, variants, width]."""
        weight = (self.embed.weight * self.kept[:variants]).flatten(0, 1)
        return linear(self.standardise(x), weight).reshape(x.size(0), variants, -1)


class HagSdp(nn.Module):
    """The uncalibrated network. It takes the arrays of `codedefect.risk.inputs`, for one file or a batch of files."""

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
        """Fit the feature standardisation to `sample`, and choose the token vocabulary. Call this before training."""
        shares = _weighted_lines(sample) / _weighted_lines(sample).sum()
        self.encoder.standardise.fit(sample["node_static"], shares)
        self.encoder.choose_tokens(commonness)
        for level, values, row in zip(self.levels, numbers(sample), _rows_of_nodes(sample), strict=True):
            cast(Level, level).standardise.fit(values, sum_by(shares, row, len(values)))

    @torch.no_grad()
    def settle(self, samples: Sequence[Mapping[str, Tensor]]) -> None:
        """Compute the mean code vector, which replaces the "code" signal when it is masked. Call this after training.

        Most fixes go to a few statements, so the rate predicted from the mean vector is below the mean rate. A shift of
        the log rate corrects for that. Without it, nearly all code would look riskier than average.
        """
        lines = torch.cat(list(map(_weighted_lines, samples))).sum()
        self.mean_code.copy_(
            torch.stack([_weighted_lines(each) @ self.encoder(each).code for each in samples]).sum(0) / lines
        )
        rates = torch.stack(
            [_weighted_lines(each) @ self(each, len(self.shift)).log_rate.exp() for each in samples]
        ).sum(0)
        self.shift += (rates[0] / rates).log() * ~self.keeps_code[:, 0]

    def forward(self, graph: Mapping[str, Tensor], variants: int = 1) -> Output:
        encoded: Encoded = self.encoder(graph)
        node_embedding, unit_embedding, file_embedding = (
            level(x, variants) for level, x in zip(self.levels, numbers(graph), strict=True)
        )
        code = torch.where(self.keeps_code[:variants], encoded.code[:, None], self.mean_code)
        unit, holder = graph["unit"], graph["holder"]
        scores = self.read_out(
            code + node_embedding + gather_rows(unit_embedding, unit) + gather_rows(file_embedding, graph["file"])
        )
        is_unit_root = (unit != gather_rows(unit, holder)) | (holder == torch.arange(unit.size(0), device=unit.device))
        log_reach = sum_by(scores[..., 1] * is_unit_root[:, None], unit, graph["unit_static"].size(0))
        return Output(scores[..., 0] + self.shift[:variants], log_reach, encoded)


def _rows_of_nodes(graph: Mapping[str, Tensor]) -> list[Tensor]:
    """Return each node's row in each of the three matrices of `numbers`."""
    return [torch.arange(len(graph["unit"]), device=graph["unit"].device), graph["unit"], graph["file"]]


def _weighted_lines(sample: Mapping[str, Tensor]) -> Tensor:
    """Return each node's lines of code times its file's weight, for taking means over lines of code."""
    return sample["exposure"] * gather_rows(sample["weight"], sample["file"])
