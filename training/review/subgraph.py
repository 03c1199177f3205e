"""Cut a changed file's graph down to the statements that the change wrote and their neighbours."""

import numpy as np

from codedefect.review.line_features import AddedCode
from codedefect.risk.inputs import Inputs


def subgraph(code: AddedCode) -> Inputs:
    """Return the graph network's inputs. `line_node` gives the node of each written line."""
    graph = code.features.code.graph
    source, target, edge_type = graph.edges
    is_written = np.bincount(code.nodes, minlength=len(graph.kind)) > 0
    is_kept = is_written.copy()
    is_kept[source[is_written[target]]] = is_kept[target[is_written[source]]] = True
    while not is_kept[holders := graph.holder[is_kept]].all():
        is_kept[holders] = True
    number = is_kept.cumsum() - 1
    has_edge, has_token = is_kept[source] & is_kept[target], is_kept[graph.token_node]
    edges, token_nodes = graph.edges[:2, has_edge], graph.token_node[has_token]
    return {
        "kind": graph.kind[is_kept],
        "holder": number[holders],
        "file": np.zeros(len(holders), np.int64),
        "context": code.features.history.context[None],
        "node_static": np.hstack([graph.node_features, code.flow, code.features.history.node_features])[is_kept],
        "token": graph.token[has_token],
        "token_node": number[token_nodes],
        "edge_index": number[edges],
        "edge_type": edge_type[has_edge],
        "line_node": number[code.nodes],
    }
