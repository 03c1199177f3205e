"""LightGBM on the network's numbers and labels, without its tokens and edges."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from codedefect.base.arrays import Floats, Ints
from codedefect.risk.inputs import Inputs

from ..hag_sdp.dataset import Snapshot, batch, snapshot_weight

GRID = [
    {"num_leaves": leaves, "min_data_in_leaf": least, "feature_fraction": share}
    for leaves in (15, 63)
    for least in (200, 2000)
    for share in (0.1, 0.3)
]
_FIXED = {"learning_rate": 0.05, "lambda_l2": 10, "max_bin": 63, "num_threads": 1, "verbose": -1, "seed": 0}
_ROUNDS = 300
_CLEAN_PER_FIXED, _MIN_CLEAN = 3, 50  # nodes


class Sample(NamedTuple):
    """Every node that got a fix, and some of the rest."""

    columns: Floats
    fixes: Floats
    lines: Floats  # that each stands for
    snapshot: Ints


def columns(inputs: Inputs, nodes: Ints | slice = slice(None)) -> Floats:
    of_unit = np.hstack([inputs["unit_static"], inputs["unit_history"]])
    of_file = np.hstack([of_unit[inputs["file_unit"]], inputs["context"]])
    own = inputs["kind"][nodes, None], inputs["node_static"][nodes], inputs["node_history"][nodes]
    return np.hstack([*own, of_unit[inputs["unit"][nodes]], of_file[inputs["file"][nodes]]], dtype=np.float32)


def sample(snapshots: Sequence[Snapshot]) -> Sample:
    chance, parts = np.random.default_rng(0), []
    for number, snapshot in enumerate(each for each in snapshots if each.fixes):
        inputs = batch(snapshot.examples)
        is_fixed, lines = inputs["fixes"] > 0, inputs["exposure"] * inputs["weight"][inputs["file"]]
        wanted = _MIN_CLEAN + _CLEAN_PER_FIXED * is_fixed.sum()
        share = np.where(is_fixed, 1, np.minimum(wanted * lines / lines.sum(), 1))
        drawn = np.flatnonzero(chance.random(len(share)) < share)
        fixes = inputs["fixes"][drawn] * snapshot_weight(snapshot.fixes)
        parts.append((columns(inputs, drawn), fixes, (lines / share)[drawn], np.full(len(drawn), number)))
    return Sample(*map(np.concatenate, zip(*parts, strict=True)))


def grow(rows: Sample, settings: Mapping[str, Any]) -> lightgbm.Booster:
    """It gives log rates, and learns from the network's Poisson loss: each snapshot's fixes are shared out."""
    real = np.bincount(rows.snapshot, rows.fixes)

    def gradients(log_rate: Floats, _: object) -> tuple[Floats, Floats]:
        expected = np.exp(log_rate) * rows.lines
        expected *= (real / np.bincount(rows.snapshot, expected))[rows.snapshot]
        return expected - rows.fixes, expected

    return lightgbm.train({**_FIXED, **settings, "objective": gradients}, lightgbm.Dataset(rows.columns), _ROUNDS)
