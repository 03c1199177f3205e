"""Load HAG-SDP's weights, and run it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from codedefect.base.arrays import Floats, Ints
from codedefect.base.networks import HAG_SDP, open_weights
from codedefect.risk.inputs import Inputs, input_versions


@dataclass(frozen=True)
class Scale:
    """From the number of fixes expected to touch it to the chance that one does, for files or for functions."""

    factor: float
    power: float
    lines: float  # of the file or function that an ordinary line stands in
    high: float
    medium: float

    def risk(self, expected: Floats) -> Floats:
        chance: Floats = -np.expm1(-self.factor * expected**self.power)
        return chance

    def band(self, risk: Floats) -> Ints:
        """As indices into BANDS."""
        return np.searchsorted((self.medium, self.high), risk, "right")


class Scales(NamedTuple):
    file: Scale
    function: Scale


class Prediction(NamedTuple):
    """A fix is shared over the lines that it touches. A variant is the code as it is, or without one of SIGNALS."""

    density: Floats  # [nodes], in fixes per line within 12 months
    expected: Floats  # [units, variants], over the unit's own lines
    reach: Floats  # [units, variants], how many fixes touch it for each one that its shares add up to
    node_attention: Floats  # [nodes], not normalised
    edge_attention: Floats  # [edges and then their reverses, heads], likewise


@dataclass(frozen=True)
class Model:
    checksum: str
    with_history: Scales
    without_history: Scales  # flatter, since the repository's overall rate of fixes is then a guess
    session: Any

    def scales(self, has_history: bool) -> Scales:
        return self.with_history if has_history else self.without_history

    def predict(self, inputs: Inputs) -> Prediction:
        return Prediction(*self.session.run(None, inputs))


def _scales(stored: Mapping[str, Mapping[str, Any]]) -> Scales:
    return Scales(*(Scale(**{key: float(value) for key, value in stored[of].items()}) for of in Scales._fields))


@cache
def load_model(weights: Path | None = None) -> Model:
    with open_weights(HAG_SDP, weights, input_versions()) as stored:
        manifest = stored.manifest
        scales = [_scales(manifest[sight]) for sight in ("with_history", "without_history")]
        checksum = hashlib.sha256(f"{manifest['sha256']}{scales}".encode()).hexdigest()[:16]
        return Model(checksum, scales[0], scales[1], stored.session())
