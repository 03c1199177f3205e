"""Export a trained and calibrated HAG-SDP to the ONNX file and manifest that a scan loads."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from codedefect.base.networks import HAG_SDP
from codedefect.history.features import features_without_history
from codedefect.records.unit import SIGNALS
from codedefect.risk.inputs import input_versions, network_inputs
from codedefect.risk.model import Prediction, Scales
from codedefect.source.analysis import analyse
from codedefect.source.languages import PYTHON

from ..sums import sum_by
from ..weights import to_onnx, write_weights
from .calibrate import Calibrated

_SAMPLE = b"def first(a):\n    b = a + 1\n    return second(b)\n\ndef second(c):\n    if c:\n        return 2\n"
_AXES = {
    "nodes": ("kind", "holder", "unit", "file", "exposure", "node_static", "node_history"),
    "units": ("unit_static", "unit_history", "unit_fixes"),
    "tokens": ("token", "token_node"),
    "edges": ("edge_index", "edge_type"),
}


class Exported(nn.Module):
    """The module exported to ONNX. Its outputs are the fields of `codedefect.risk.model.Prediction`, in order."""

    def __init__(self, model: Calibrated) -> None:
        super().__init__()
        self.model = model

    def forward(self, graph: Mapping[str, Tensor]) -> tuple[Tensor, ...]:
        log_rate, log_reach, encoded = self.model(graph, 1 + len(SIGNALS))
        expected = sum_by(log_rate.exp() * graph["exposure"][:, None], graph["unit"], log_reach.size(0))
        return log_rate[:, 0].exp(), expected, log_reach.exp(), encoded.node_attention[:, 0], encoded.edge_attention


def export(model: Calibrated, scales: Mapping[str, Scales], about: Mapping[str, Any], folder: Path) -> None:
    """Write the weights to `folder`. `about` holds the training settings, which the manifest records."""
    graph = analyse(_SAMPLE, PYTHON).graph
    network = to_onnx(
        Exported(model), network_inputs(graph, features_without_history(graph)), _AXES, Prediction._fields
    )
    curves = {
        history_mode: {level: asdict(scale) for level, scale in both._asdict().items()}
        for history_mode, both in scales.items()
    }
    fields = {**curves, "recurrence": model.recurrence, **input_versions(), "training": about}
    write_weights(HAG_SDP, network, fields, folder)
