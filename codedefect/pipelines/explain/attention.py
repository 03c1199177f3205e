"""Find the statements and graph edges in a unit to which the network gave the most attention."""

import numpy as np

from codedefect.base.arrays import Floats, Ints, Mask
from codedefect.pipelines.explain.record import Link
from codedefect.risk.scorer import Inference
from codedefect.source.graph.edges import EdgeType
from codedefect.source.languages import Role

_MAX_SHOWN = 3
_NON_STATEMENT_KINDS = [role.bit_length() for role in (0, Role.FUNCTION, Role.CLASS, Role.IMPORT)]  # as node kinds
_EDGE_LABELS = {
    **dict.fromkeys((EdgeType.NEXT, EdgeType.BRANCH, EdgeType.LOOP, EdgeType.JUMP, EdgeType.RAISE), "control flow"),
    EdgeType.DATA: "data flow",
    EdgeType.SYNTAX: "nesting",
    EdgeType.CALL: "call",
}


def attended_statements(inference: Inference, unit: int) -> list[tuple[int, float]]:
    """Return the line and attention share of the unit's most attended statements, largest share first."""
    graph, line = inference.features.code.graph, _first_lines(inference)
    is_statement = _nodes_in_unit(inference, unit) & ~np.isin(graph.kind, _NON_STATEMENT_KINDS)
    share, order = _most_attended(inference.prediction.node_attention[:, None], graph.holder, is_statement)
    by_line = {int(line[node]): float(share[node]) for node in order[::-1]}
    return sorted(by_line.items(), key=lambda item: -item[1])


def attended_links(inference: Inference, unit: int) -> list[Link]:
    """Return the most attended edges that lead into the unit's nodes.

    Edges within one line, and edges to or from the file's own node, are left out.
    """
    edges, line = inference.features.code.graph.edges, _first_lines(inference)
    source, target, kind = np.hstack([edges, edges[[1, 0, 2]]])
    is_shown = _nodes_in_unit(inference, unit)[target] & (line[source] != line[target]) & (source > 0) & (target > 0)
    share, order = _most_attended(inference.prediction.edge_attention, target, is_shown)
    return [
        Link(int(line[source[at]]), int(line[target[at]]), _EDGE_LABELS[kind[at]], float(share[at])) for at in order
    ]


def _first_lines(inference: Inference) -> Ints:
    return inference.features.source.original_line_numbers(inference.features.code.spans[0])


def _nodes_in_unit(inference: Inference, unit: int) -> Mask:
    """Return a mask of the nodes in a unit. Unit 0 is the file, which holds every node."""
    mask: Mask = (inference.features.code.graph.unit == unit) | (unit == 0)
    return mask


def _most_attended(attention: Floats, group: Ints, chosen: Mask) -> tuple[Floats, Ints]:
    """Return each row's share of its group's attention, averaged over the heads, and the indices of the top rows.

    The top rows are those in `chosen` whose share exceeds an even split of their group by the largest factor.
    """
    share = np.mean([head / np.bincount(group, head)[group] for head in attention.T], 0)
    ratio_to_even = np.where(chosen, share * np.bincount(group)[group], 0)
    order = np.argsort(-ratio_to_even, kind="stable")[:_MAX_SHOWN]
    return share, order[ratio_to_even[order] > 1.001]
