"""Load a weights folder, refuse one that does not fit this version, and run the network."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from codedefect.arrays import Floats
from codedefect.errors import RunError
from codedefect.results import Band
from codedefect.scoring.inputs import Inputs, input_versions

NETWORK = "hag-sdp"
ONNX_FILE, MANIFEST_FILE = "model.onnx", "manifest.json"
_RETRAIN = "train again with `codedefect-train hag-sdp LIST --output DIR`, or leave out --weights"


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
    """`weights` is what training wrote, or the network's own folder within that. By default, the shipped ones."""
    weights = weights or Path(str(files("codedefect.weights")))
    folder = weights / NETWORK if (weights / NETWORK).is_dir() else weights
    try:
        manifest = json.loads((folder / MANIFEST_FILE).read_bytes())
        network = (folder / ONNX_FILE).read_bytes()
        for name, ours in input_versions().items():
            if manifest[name] != ours:
                raise ValueError(f"`{name}` differs from this version's")
        if hashlib.sha256(network).hexdigest() != manifest["sha256"]:
            raise ValueError(f"{ONNX_FILE} does not match its checksum")
        scales = [Scale(**{key: float(value) for key, value in manifest[of].items()}) for of in ("file", "function")]
        checksum = hashlib.sha256(f"{manifest['sha256']}{scales}".encode()).hexdigest()[:16]
        return Model(checksum, scales[0], scales[1], _session(network))
    except OSError as error:
        raise RunError(f"cannot read the weights: {error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = error if type(error) is ValueError else f"{MANIFEST_FILE} is damaged ({error})"
        raise RunError(f"cannot use the weights in {folder}: {cause}; {_RETRAIN}") from error


def _session(network: bytes) -> Any:
    import onnxruntime

    # One thread: scans run in parallel by file, and sums over repeated indices keep their order.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
    except Exception as error:  # its errors share no other base
        raise ValueError(f"{ONNX_FILE} is not a network that onnxruntime can load") from error
