"""The ablation study of HAG-SDP, with LightGBM as a baseline. Results are cached, so that it can resume."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import lightgbm
import numpy as np
import torch
from torch import Tensor, nn

from codedefect.base.arrays import Floats
from codedefect.reports.markdown import table
from codedefect.risk.grading import interval

from ..corpus import Repository
from ..hag_sdp.dataset import Snapshot, load
from ..hag_sdp.evaluate import FIGURES, by_network, by_repository
from ..hag_sdp.fit import Settings, fit
from ..hag_sdp.layers import Shape
from ..hag_sdp.loss import LossWeights
from ..hag_sdp.predictions import predict
from . import trees

EVERY = 6
"""Each run trains on every nth snapshot."""
_WHOLE = Settings(epochs=3)
_SEEDS = 3
NO_HISTORY = "No history"
VARIANTS = {
    "No hierarchy": replace(_WHOLE, shape=Shape(hierarchy=False)),
    "No attention": replace(_WHOLE, shape=Shape(attention=False)),
    "No edge features": replace(_WHOLE, shape=Shape(edge_features=False)),
    "No message passing": replace(_WHOLE, shape=Shape(layers=0)),
    "No tokens": replace(_WHOLE, shape=Shape(tokens=False)),
    NO_HISTORY: _WHOLE,
    "No cross-entropy": replace(_WHOLE, loss=LossWeights(cross_entropy=0)),
    "No focal loss": replace(_WHOLE, loss=LossWeights(focal=0)),
    "No structure loss": replace(_WHOLE, loss=LossWeights(structure=0)),
    "No Poisson loss": replace(_WHOLE, loss=LossWeights(poisson=0)),
}


class _Trees(nn.Module):
    """Wraps a LightGBM model so that it returns log rates and log reaches, as the network does."""

    def __init__(self, booster: lightgbm.Booster) -> None:
        super().__init__()
        self.booster = booster

    def forward(self, graph: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        columns = trees.columns({name: tensor.numpy() for name, tensor in graph.items()})
        log_rate = torch.tensor(self.booster.predict(columns, num_threads=1), dtype=torch.float32)
        return log_rate[:, None], torch.zeros(len(graph["unit_static"]), 1)


@dataclass
class Study:
    """Runs the ablations on the mined snapshots in `stored`, and caches each result in the folder `kept`."""

    stored: Mapping[Repository, Path]
    kept: Path
    report: Callable[[str], None]

    def table(self) -> str:
        """Return a Markdown table of the full model's metrics, and of each variant's difference from them."""
        whole = np.mean([self._network("Whole", replace(_WHOLE, seed=seed)) for seed in range(_SEEDS)], 0)
        others = {f"Whole, seed {seed}": self._network("Whole", replace(_WHOLE, seed=seed)) for seed in range(_SEEDS)}
        others |= {name: self._network(name, settings) for name, settings in VARIANTS.items()}
        others["LightGBM"] = self._trees(self._best_trees())
        rows = [(name, *map(_difference, (figures - whole).T)) for name, figures in others.items()]
        return table(("", *FIGURES), [("Whole, mean of the seeds", *(f"{x:.3f}" for x in whole.mean(0))), *rows]) + "\n"

    def save_trees(self, path: Path) -> None:
        """Train LightGBM on all training snapshots, as the shipped network is trained, and save it to `path`."""
        parts = [trees.sample(snapshots) for each in self._paths("train") if _has_fixes(snapshots := load(each))]
        offsets = np.cumsum([0, *(part.snapshot[-1] + 1 for part in parts)])
        parts = [part._replace(snapshot=part.snapshot + count) for part, count in zip(parts, offsets, strict=False)]
        trees.grow(trees.Sample(*map(np.concatenate, zip(*parts, strict=True))), self._best_trees()).save_model(path)

    def _paths(self, split: str) -> list[Path]:
        return [path for repository, path in self.stored.items() if repository.split == split]

    @cached_property
    def _train(self) -> list[Snapshot]:
        """The training snapshots. They are copied so that the arrays shared with unused snapshots can be freed."""
        return [deepcopy(snapshot) for path in self._paths("train") for snapshot in load(path)[::EVERY]]

    @cached_property
    def _dev(self) -> list[list[Snapshot]]:
        return list(map(load, self._paths("dev")))

    @cached_property
    def _sample(self) -> trees.Sample:
        return trees.sample(self._train)

    def _network(self, name: str, settings: Settings) -> Floats:
        def run() -> Floats:
            train, validation = self._train, [snapshots[0] for snapshots in self._dev if snapshots]
            if name == NO_HISTORY:
                train, validation = ([each.without_history() for each in part] for part in (train, validation))
            return self._figures(fit(train, validation, settings, torch.device("cpu"), self.report), name != NO_HISTORY)

        return self._cached(f"{name} {settings}", run)

    def _trees(self, settings: Mapping[str, float]) -> Floats:
        return self._cached(f"LightGBM {settings}", lambda: self._figures(_Trees(trees.grow(self._sample, settings))))

    def _best_trees(self) -> Mapping[str, float]:
        return max(trees.GRID, key=lambda settings: self._trees(settings)[:, FIGURES.index("caught@20%")].mean())

    def _figures(self, model: nn.Module, with_history: bool = True) -> Floats:
        return by_repository(
            ([predict(model, each, with_history) for each in group] for group in self._dev), by_network
        )

    def _cached(self, title: str, run: Callable[[], Floats]) -> Floats:
        """Return the cached result for `title`, calling `run` to compute it if there is none."""
        key = repr((title, EVERY, [path.name for path in self.stored.values()]))
        path = self.kept / f"ablation-{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
        if not path.exists():
            self.report(title.partition(" Settings")[0])
            path.write_text(json.dumps(run().tolist()), encoding="utf-8")
        return np.array(json.loads(path.read_bytes()))


def _has_fixes(snapshots: Sequence[Snapshot]) -> bool:
    return any(snapshot.fixes for snapshot in snapshots)


def _difference(differences: Floats) -> str:
    """Format the mean of per-repository differences, with its confidence interval."""
    low, high = interval(differences)
    return f"{differences.mean():+.3f} ({low:+.3f} to {high:+.3f})"
