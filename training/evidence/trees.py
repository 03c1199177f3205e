"""A LightGBM baseline for HAG-SDP. It uses the same numeric features and labels, but no tokens or edges."""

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
_FIXED_PARAMETERS = {"learning_rate": 0.05, "lambda_l2": 10, "max_bin": 63, "num_threads": 1, "verbose": -1, "seed": 0}
_ROUNDS = 300
_CLEAN_PER_FIXED, _MIN_CLEAN = 3, 50  # nodes


class Sample(NamedTuple):
    """The training rows: every node that got a fix, and a random sample of the other nodes."""

    columns: Floats
    fixes: Floats
    lines: Floats  # the lines of code that each row represents, corrected for sampling
    snapshot: Ints


def columns(inputs: Inputs, nodes: Ints | slice = slice(None)) -> Floats:
    """Return a row of features for each of `nodes`: the node's own, then its unit's, then its file's."""
    unit_features = np.hstack([inputs["unit_static"], inputs["unit_history"]])
    file_features = np.hstack([unit_features[inputs["file_unit"]], inputs["context"]])
    own = inputs["kind"][nodes, None], inputs["node_static"][nodes], inputs["node_history"][nodes]
    units, files = inputs["unit"][nodes], inputs["file"][nodes]
    return np.hstack([*own, unit_features[units], file_features[files]], dtype=np.float32)


def sample(snapshots: Sequence[Snapshot]) -> Sample:
    """Draw training rows from the snapshots that have a fix. Nodes without a fix are drawn in proportion to lines."""
    rng, parts = np.random.default_rng(0), []
    for number, snapshot in enumerate(each for each in snapshots if each.fixes):
        inputs = batch(snapshot.examples)
        is_fixed, lines = inputs["fixes"] > 0, inputs["exposure"] * inputs["weight"][inputs["file"]]
        wanted = _MIN_CLEAN + _CLEAN_PER_FIXED * is_fixed.sum()
        share = np.where(is_fixed, 1, np.minimum(wanted * lines / lines.sum(), 1))
        drawn = np.flatnonzero(rng.random(len(share)) < share)
        fixes = inputs["fixes"][drawn] * snapshot_weight(snapshot.fixes)
        parts.append((columns(inputs, drawn), fixes, (lines / share)[drawn], np.full(len(drawn), number)))
    return Sample(*map(np.concatenate, zip(*parts, strict=True)))


def grow(rows: Sample, settings: Mapping[str, Any]) -> lightgbm.Booster:
    """Train a LightGBM model that predicts log rates.

    It uses the network's Poisson loss, in which each snapshot's expected fixes are rescaled to its observed total.
    """
    observed = np.bincount(rows.snapshot, rows.fixes)

    def gradients(log_rate: Floats, _: object) -> tuple[Floats, Floats]:
        expected = np.exp(log_rate) * rows.lines
        expected *= (observed / np.bincount(rows.snapshot, expected))[rows.snapshot]
        return expected - rows.fixes, expected

    return lightgbm.train(
        {**_FIXED_PARAMETERS, **settings, "objective": gradients}, lightgbm.Dataset(rows.columns), _ROUNDS
    )
