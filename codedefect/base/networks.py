"""Find a neural network's weights, check that they are compatible with this version, and load them in onnxruntime."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from codedefect.base.errors import RunError

HAG_SDP, HDHGN = "hag-sdp", "hdhgn"  # the network that predicts risk, and the one that classifies files
REVIEW = "review"  # the model that reviews changes
ONNX_FILE, MANIFEST_FILE = "model.onnx", "manifest.json"
GRAMMARS = "grammars"  # the key in a manifest for the version of each grammar


@dataclass(frozen=True)
class NetworkFiles:
    """The contents of a trained network's two files: its manifest and its ONNX model."""

    manifest: Mapping[str, Any]
    onnx: bytes

    def session(self) -> Any:
        """Return an onnxruntime inference session for the model. Raises `ValueError` if it cannot be loaded."""
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # on Windows, environment variables do not turn tracing off
        # Use one thread: scans already run files in parallel, and it keeps sums over repeated indices in a fixed order.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # fatal errors only
        options.enable_mem_pattern = False  # it helps only where inputs keep their shape, and every file has another
        try:
            return onnxruntime.InferenceSession(self.onnx, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no narrower common base class
            raise ValueError(f"{ONNX_FILE} is not a network that onnxruntime can load") from error


def weights_for_scan(weights: Path | None, network: str) -> Path | None:
    """Return the folder from which a scan loads `network`, or None for the shipped weights.

    A scan runs several. If the folder holds only others, `network` comes from the shipped weights.
    """
    held = [name for name in (HAG_SDP, HDHGN, REVIEW) if weights and _contains_network(weights, name)]
    return None if held and network not in held else weights


def _contains_network(weights: Path, network: str) -> bool:
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return (weights / network).is_dir() or json.loads((weights / MANIFEST_FILE).read_bytes())["network"] == network
    return False


@contextlib.contextmanager
def open_weights(network: str, weights: Path | None, versions: Mapping[str, Any]) -> Iterator[NetworkFiles]:
    """Yield a network's files, after checking its name, its checksum, and that its manifest agrees with `versions`.

    `weights` is the output folder of training, or the network's own folder inside it. None means the shipped weights.
    Any failure becomes a one-line `RunError`, also one from reading the manifest inside the `with` block.
    """
    weights = weights or Path(str(files("codedefect.weights")))
    folder = weights / network if (weights / network).is_dir() else weights
    try:
        stored = NetworkFiles(json.loads((folder / MANIFEST_FILE).read_bytes()), (folder / ONNX_FILE).read_bytes())
        if stored.manifest["network"] != network:
            raise ValueError(f"they are not {network.upper()}'s")
        for name, expected in versions.items():
            # A grammar that was added after training changes no input that the network has seen.
            known = {key: expected.get(key) for key in stored.manifest[name]} if name == GRAMMARS else expected
            if stored.manifest[name] != known:
                raise ValueError(f"`{name}` differs from this version's")
        if hashlib.sha256(stored.onnx).hexdigest() != stored.manifest["sha256"]:
            raise ValueError(f"{ONNX_FILE} does not match its checksum")
        yield stored
    except OSError as error:
        cause = f"no {network.upper()} weights in {folder}" if folder.is_dir() else "cannot read the weights"
        raise RunError(f"{cause}: {error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = str(error) if type(error) is ValueError else f"{MANIFEST_FILE} is damaged ({error})"
        retrain = f"train again with `codedefect-train {network} ... --output DIR`, or leave out --weights"
        raise RunError(f"cannot use the weights in {folder}: {cause}; {retrain}") from error
