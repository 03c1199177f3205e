"""Load HAG-SDP's weights, and run it."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from codedefect.arrays import Floats
from codedefect.networks import HAG_SDP, reading
from codedefect.results import Band
from codedefect.scoring.inputs import Inputs, input_versions


@dataclass(frozen=True)
class Scale:
    """From the number of fixes expected to touch it to the chance that one does, for files or for functions."""

    factor: float
    power: float
    high: float
    medium: float

    def risk(self, expected: Floats) -> Floats:
        chance: Floats = -np.expm1(-self.factor * expected**self.power)
        return chance

    def band(self, risk: float) -> Band:
        return "high" if risk >= self.high else "medium" if risk >= self.medium else "low"


@dataclass(frozen=True)
class Model:
    checksum: str
    file: Scale
    function: Scale
    session: Any

    def predict(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """Each node's density, and each unit's reach.

        Density is in fixes per line within 12 months, with a fix shared over the lines that it touches. Reach is how
        many fixes touch a unit for each one that its shares add up to.
        """
        density, reach = self.session.run(None, inputs)
        return density.astype(np.float64), reach.astype(np.float64)


@cache
def load_model(weights: Path | None = None) -> Model:
    with reading(HAG_SDP, weights, input_versions()) as stored:
        manifest = stored.manifest
        scales = [Scale(**{key: float(value) for key, value in manifest[of].items()}) for of in ("file", "function")]
        checksum = hashlib.sha256(f"{manifest['sha256']}{scales}".encode()).hexdigest()[:16]
        return Model(checksum, scales[0], scales[1], stored.session())
