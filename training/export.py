"""Write a trained network as ONNX, with the manifest that says how to read it."""

import hashlib
import json
import logging
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from codedefect.analysis import analyse
from codedefect.history.features import unknown_past
from codedefect.languages import PYTHON
from codedefect.scoring.inputs import input_versions, network_inputs
from codedefect.scoring.model import MANIFEST_FILE, ONNX_FILE

from .calibrate import Calibrated, Scales

_SAMPLE = b"def first(a):\n    b = a + 1\n    return second(b)\n\ndef second(c):\n    if c:\n        return 2\n"
_AXES = {
    "nodes": ("kind", "holder", "unit", "file", "exposure", "node_static", "node_history"),
    "units": ("unit_static", "unit_history", "unit_fixes"),
    "tokens": ("token", "token_node"),
    "edges": ("edge_index", "edge_type"),
}


class Exported(nn.Module):
    """What `codedefect.scoring.model.Model.predict` runs."""

    def __init__(self, model: Calibrated) -> None:
        super().__init__()
        self.model = model

    def forward(self, graph: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        output = self.model(graph)
        return output.log_rate.exp(), output.log_reach.exp()


def export(model: Calibrated, scales: Scales, about: Mapping[str, Any], folder: Path) -> None:
    network = _to_onnx(Exported(model).cpu().eval())
    manifest = {
        "sha256": hashlib.sha256(network).hexdigest(),
        "file": asdict(scales.file),
        "function": asdict(scales.function),
        **input_versions(),
        "training": about,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ONNX_FILE).write_bytes(network)
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def _to_onnx(model: Exported) -> bytes:
    graph = analyse(_SAMPLE, PYTHON).graph
    sample = {name: torch.tensor(array) for name, array in network_inputs(graph, unknown_past(graph)).items()}
    shapes: dict[str, Any] = dict.fromkeys(sample)
    for axis, names in _AXES.items():
        size = torch.export.Dim(axis)
        shapes |= {name: {int(name == "edge_index"): size} for name in names}
    for chatty in "torch.onnx", "onnx_ir", "onnxscript":
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            model,
            (sample, {}),
            input_names=list(sample),
            output_names=["density", "reach"],
            dynamic_shapes=(shapes,),
            verbose=False,
        )
    assert program
    proto = program.model_proto
    # The exporter notes where in the source each node came from, with the paths of the machine that it ran on.
    for part in proto.graph, *proto.graph.node, *proto.graph.value_info, *proto.graph.input, *proto.graph.output:
        part.ClearField("metadata_props")
    return bytes(proto.SerializeToString())
