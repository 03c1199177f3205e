"""Find a network's weights, refuse those that do not fit this version, and load them into onnxruntime."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from codedefect.base.errors import RunError

HAG_SDP, HDHGN = "hag-sdp", "hdhgn"
ONNX_FILE, MANIFEST_FILE = "model.onnx", "manifest.json"


@dataclass(frozen=True)
class NetworkFiles:
    manifest: Mapping[str, Any]
    onnx: bytes

    def session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # Windows traces in a way that the environment does not turn off
        # One thread: scans run in parallel by file, and sums over repeated indices keep their order.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False
        try:
            return onnxruntime.InferenceSession(self.onnx, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no other base
            raise ValueError(f"{ONNX_FILE} is not a network that onnxruntime can load") from error


def weights_for_scan(weights: Path | None, network: str) -> Path | None:
    """A scan runs both networks. Where `weights` holds only the other one, this one is the shipped one."""
    other = HDHGN if network == HAG_SDP else HAG_SDP
    return None if weights and _holds(weights, other) and not _holds(weights, network) else weights


def _holds(weights: Path, network: str) -> bool:
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return (weights / network).is_dir() or json.loads((weights / MANIFEST_FILE).read_bytes())["network"] == network
    return False


@contextlib.contextmanager
def open_weights(network: str, weights: Path | None, versions: Mapping[str, Any]) -> Iterator[NetworkFiles]:
    """`weights` is what training wrote, or the network's own folder within that. By default, the shipped ones.

    Whatever the caller then finds wrong with the manifest becomes one message too.
    """
    weights = weights or Path(str(files("codedefect.weights")))
    folder = weights / network if (weights / network).is_dir() else weights
    try:
        stored = NetworkFiles(json.loads((folder / MANIFEST_FILE).read_bytes()), (folder / ONNX_FILE).read_bytes())
        if stored.manifest["network"] != network:
            raise ValueError(f"they are not {network.upper()}'s")
        for name, ours in versions.items():
            if stored.manifest[name] != ours:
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
