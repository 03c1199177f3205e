"""Write a network as ONNX, with the manifest that says how to read it."""

import hashlib
import json
import logging
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from codedefect.base.networks import MANIFEST_FILE, ONNX_FILE


def to_onnx(
    model: nn.Module, inputs: Mapping[str, NDArray[Any]], axes: Mapping[str, Sequence[str]], outputs: Sequence[str]
) -> bytes:
    """`model` takes a mapping like `inputs`. `axes` names each size that varies, and the inputs that have it."""
    sample = {name: torch.tensor(array) for name, array in inputs.items()}
    shapes: dict[str, Any] = dict.fromkeys(sample)
    for axis, names in axes.items():
        size = torch.export.Dim(axis)
        shapes |= {name: {int(name == "edge_index"): size} for name in names}
    for chatty in "torch.onnx", "onnx_ir", "onnxscript":
        logging.getLogger(chatty).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            model.cpu().eval(),
            (sample, {}),
            input_names=list(sample),
            output_names=outputs,
            dynamic_shapes=(shapes,),
            verbose=False,
        )
    assert program
    proto = program.model_proto
    # The exporter notes where in the source each node came from, with the paths of the machine that it ran on.
    for part in proto.graph, *proto.graph.node, *proto.graph.value_info, *proto.graph.input, *proto.graph.output:
        part.ClearField("metadata_props")
    return bytes(proto.SerializeToString())


def write_weights(name: str, network: bytes, fields: Mapping[str, Any], folder: Path) -> None:
    manifest = json.dumps({"network": name, "sha256": hashlib.sha256(network).hexdigest(), **fields}, indent=1)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ONNX_FILE).write_bytes(network)
    # A list of numbers stands on one line.
    (folder / MANIFEST_FILE).write_text(re.sub(r"\n +(?=\d)", "", manifest) + "\n", encoding="utf-8")
