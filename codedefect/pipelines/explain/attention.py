"""Where the network looked within one function or file."""

import numpy as np

from codedefect.base.arrays import Floats, Ints, Mask
from codedefect.pipelines.explain.record import Link
from codedefect.risk.scorer import Inference
from codedefect.source.graph.edges import EdgeType
from codedefect.source.languages import Role

_MOST = 3
_NO_STATEMENTS = [role.bit_length() for role in (0, Role.FUNCTION, Role.CLASS, Role.IMPORT)]  # as kinds of node
_KINDS = {
    **dict.fromkeys((EdgeType.NEXT, EdgeType.BRANCH, EdgeType.LOOP, EdgeType.JUMP, EdgeType.RAISE), "control flow"),
    EdgeType.DATA: "data flow",
    EdgeType.SYNTAX: "nesting",
    EdgeType.CALL: "call",
}


def attended_statements(inference: Inference, unit: int) -> list[tuple[int, float]]:
    graph, line = inference.features.code.graph, inference.features.code.spans[0]
    is_statement = _within(inference, unit) & ~np.isin(graph.kind, _NO_STATEMENTS)
    share, order = _favoured(inference.prediction.node_attention[:, None], graph.holder, is_statement)
    by_line = {int(line[node]): float(share[node]) for node in order[::-1]}
    return sorted(by_line.items(), key=lambda item: -item[1])


def attended_links(inference: Inference, unit: int) -> list[Link]:
    edges, line = inference.features.code.graph.edges, inference.features.code.spans[0]
    source, target, kind = np.hstack([edges, edges[[1, 0, 2]]])
    is_shown = _within(inference, unit)[target] & (line[source] != line[target]) & (source > 0) & (target > 0)
    share, order = _favoured(inference.prediction.edge_attention, target, is_shown)
    return [Link(int(line[source[at]]), int(line[target[at]]), _KINDS[kind[at]], float(share[at])) for at in order]


def _within(inference: Inference, unit: int) -> Mask:
    found: Mask = (inference.features.code.graph.unit == unit) | (unit == 0)
    return found


def _favoured(attention: Floats, group: Ints, chosen: Mask) -> tuple[Floats, Ints]:
    """Each row's share of its group's attention, and the chosen rows whose shares are furthest above an even one."""
    share = np.mean([head / np.bincount(group, head)[group] for head in attention.T], 0)
    above = np.where(chosen, share * np.bincount(group)[group], 0)
    order = np.argsort(-above, kind="stable")[:_MOST]
    return share, order[above[order] > 1.001]
