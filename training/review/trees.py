"""Grow the boosted trees that rate each added line, and export them to ONNX."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np
from onnx import TensorProto, helper

from codedefect.base.arrays import Floats
from codedefect.review.line_inputs import LINE_INPUTS
from codedefect.review.model import INPUT

from .changes import Change

SETTINGS = {
    "num_iterations": 450,
    "num_leaves": 12,
    "learning_rate": 0.06,
    "extra_trees": True,
    "feature_fraction": 0.25,
    "min_data_in_leaf": 200,
    "lambda_l2": 20,
    "max_bin": 31,
    "seed": 0,
}
_REPEATABLE = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "feature_pre_filter": False}
_CLEAN_LINES = 14  # so many of a change's lines without a fix are drawn, and a few more from a large one


def grow(changes: Sequence[Change]) -> lightgbm.Booster:
    """Train on changes that needed a fix, with a softmax over each change's lines as the loss."""
    rng, parts = np.random.default_rng(0), []
    for number, change in enumerate(changes):
        size = len(change.fixes)
        chance = np.where(change.fixes > 0, 1, min((_CLEAN_LINES + size**0.5) / size, 1))
        drawn = np.flatnonzero(rng.random(size) < chance)
        parts.append((change.inputs[drawn], change.targets[drawn], 1 / chance[drawn], np.full(len(drawn), number)))
    inputs, targets, stands_for, change_of = map(np.concatenate, zip(*parts, strict=True))
    totals = np.bincount(change_of, targets)

    def gradients(log_rate: Floats, _: object) -> tuple[Floats, Floats]:
        expected = np.exp(log_rate) * stands_for
        expected *= (totals / np.bincount(change_of, expected))[change_of]
        return expected - targets, expected

    return lightgbm.train({**SETTINGS, **_REPEATABLE, "verbose": -1, "objective": gradients}, lightgbm.Dataset(inputs))


def to_onnx(booster: lightgbm.Booster) -> bytes:
    """Return the trees as an ONNX model from [lines, LINE_INPUTS] to [lines, 1] of log rates."""
    nodes: list[tuple[int, int, str, int, float, int, int]] = []
    leaves: list[tuple[int, int, float]] = []
    for tree, dumped in enumerate(booster.dump_model()["tree_info"]):
        pending: list[Any] = [dumped["tree_structure"]]
        for number, node in enumerate(pending):  # breadth first: the list grows as it is read
            if "leaf_value" in node:
                nodes.append((tree, number, "LEAF", 0, 0.0, 0, 0))
                leaves.append((tree, number, float(node["leaf_value"])))
            else:
                children = len(pending), len(pending) + 1
                nodes.append(
                    (tree, number, "BRANCH_LEQ", node["split_feature"], _at_most(node["threshold"]), *children)
                )
                pending += node["left_child"], node["right_child"]
    node_fields = "treeids", "nodeids", "modes", "featureids", "values", "truenodeids", "falsenodeids"
    columns = zip((f"nodes_{name}" for name in node_fields), zip(*nodes, strict=True), strict=True)
    targets = zip(("target_treeids", "target_nodeids", "target_weights"), zip(*leaves, strict=True), strict=True)
    attributes: dict[str, Any] = {**dict(columns), **dict(targets), "target_ids": [0] * len(leaves), "n_targets": 1}
    graph = helper.make_graph(
        [helper.make_node("TreeEnsembleRegressor", [INPUT], ["log_rate"], domain="ai.onnx.ml", **attributes)],
        "review",
        [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["lines", len(LINE_INPUTS)])],
        [helper.make_tensor_value_info("log_rate", TensorProto.FLOAT, ["lines", 1])],
    )
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 3)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())


def _at_most(threshold: float) -> float:
    """Return the largest float32 that is not above the threshold, so that every input takes the same branch."""
    rounded = np.float32(threshold)
    return float(rounded if float(rounded) <= threshold else np.nextafter(rounded, np.float32(-np.inf)))
