"""Export a network to ONNX, and write it to a weights folder with its manifest."""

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
    """Return `model` serialised as ONNX.

    `inputs` is an example of the mapping that `model` takes. `axes` maps the name of each dynamic axis to the inputs
    that have it. That axis is an input's first, except in `edge_index`, where it is the second.
    """
    sample = {name: torch.tensor(array) for name, array in inputs.items()}
    shapes: dict[str, Any] = dict.fromkeys(sample)
    for axis, names in axes.items():
        size = torch.export.Dim(axis)
        shapes |= {name: {int(name == "edge_index"): size} for name in names}
    for logger_name in "torch.onnx", "onnx_ir", "onnxscript":
        logging.getLogger(logger_name).setLevel(logging.ERROR)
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
    # Remove the source locations that the exporter records for each node, because they contain local paths.
    for part in proto.graph, *proto.graph.node, *proto.graph.value_info, *proto.graph.input, *proto.graph.output:
        part.ClearField("metadata_props")
    return bytes(proto.SerializeToString())


def write_weights(name: str, network: bytes, fields: Mapping[str, Any], folder: Path) -> None:
    """Write the ONNX file, and a manifest with the network's name, its checksum and `fields`."""
    manifest = json.dumps({"network": name, "sha256": hashlib.sha256(network).hexdigest(), **fields}, indent=1)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ONNX_FILE).write_bytes(network)
    # Put each list of numbers on a single line.
    (folder / MANIFEST_FILE).write_text(re.sub(r"\n +(?=\d)", "", manifest) + "\n", encoding="utf-8")
