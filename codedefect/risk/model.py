"""Load the weights of HAG-SDP, the graph network that predicts bug fixes, and run it."""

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
    """The calibration curve from an expected number of fixes to a risk, which is the chance of at least one fix.

    Files and functions each have their own.
    """

    # The repr goes into the model checksum that users see. Renaming the class or changing its fields alters it.
    factor: float
    power: float
    lines: float  # the typical size of a file or function: the geometric mean, weighted by lines
    high: float  # the lowest risk in the "high" band
    medium: float  # the lowest risk in the "medium" band

    def risk(self, expected: Floats) -> Floats:
        chance: Floats = -np.expm1(-self.factor * expected**self.power)
        return chance

    def band(self, risk: Floats) -> Ints:
        """Return the band of each risk, as an index into BANDS."""
        return np.searchsorted((self.medium, self.high), risk, "right")


class Scales(NamedTuple):
    """The calibration curves for files and for functions."""

    # The repr goes into the model checksum that users see. Renaming the class or changing its fields alters it.
    file: Scale
    function: Scale


class Prediction(NamedTuple):
    """The network's output for one file.

    Each fix is divided among the lines that it touches, so `density` and `expected` count shares of fixes. Variant 0 is
    the code as it is. Each further variant is an ablation that leaves out one of `records.unit.SIGNALS`.
    """

    density: Floats  # [nodes], in fixes per line within 12 months
    expected: Floats  # [units, variants], the expected shares of fixes, summed over the unit's own lines
    reach: Floats  # [units, variants], the factor from summed shares to the number of fixes that touch the unit
    node_attention: Floats  # [nodes], not normalised
    edge_attention: Floats  # [edges and then their reverses, heads], not normalised


@dataclass(frozen=True)
class Model:
    """The loaded network and its calibration."""

    checksum: str  # identifies the weights and the scales
    with_history: Scales
    without_history: Scales  # flatter, since the repository's overall rate of fixes is then a guess
    session: Any  # an onnxruntime inference session

    def scales(self, has_history: bool) -> Scales:
        return self.with_history if has_history else self.without_history

    def predict(self, inputs: Inputs) -> Prediction:
        return Prediction(*self.session.run(None, inputs))


def _scales(stored: Mapping[str, Mapping[str, Any]]) -> Scales:
    return Scales(*(Scale(**{key: float(value) for key, value in stored[level].items()}) for level in Scales._fields))


@cache
def load_model(weights: Path | None, /) -> Model:
    """Load the model from `weights`, or the bundled one for None. Each is loaded once per process."""
    with open_weights(HAG_SDP, weights, input_versions()) as stored:
        manifest = stored.manifest
        scales = [_scales(manifest[key]) for key in ("with_history", "without_history")]
        checksum = hashlib.sha256(f"{manifest['sha256']}{scales}".encode()).hexdigest()[:16]
        return Model(checksum, scales[0], scales[1], stored.session())
