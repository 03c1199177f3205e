"""Compute McCabe's essential complexity and module design complexity.

Both count the decisions that remain after a control-flow graph is reduced. Essential complexity removes the
well-structured parts, and design complexity removes the parts that make no calls.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.source.graph.edges import EdgeType
from codedefect.source.graph.flow import control_flow
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

Links = dict[int, set[int]]
_EXIT = -1


def irreducible_decisions(outline: Outline) -> tuple[Ints, Ints]:
    """Return each node's share of essential complexity, and of design complexity.

    A node's share is the number of its outgoing edges in the reduced graph, minus one, and is never negative.
    """
    roles = outline.nodes.roles
    calls = set(np.flatnonzero(outline.count(Role.CALLEE)).tolist())
    is_entry = ((roles & (Role.SCOPE | Role.CLOSURE | Role.FILE)) != 0).tolist()
    is_entry[0] = True
    successors = _successors(outline, is_entry)
    essential, design = np.zeros((2, len(roles)), np.int64)
    for entry in np.flatnonzero(is_entry).tolist():
        links = _reachable(successors, entry)
        if any(len(targets) > 1 for targets in links.values()):
            for remaining, rules in (essential, _reduce_structured), (design, partial(_reduce_call_free, calls)):
                for node, targets in _Graph(links, entry).reduced(rules).items():
                    remaining[node] += max(len(targets) - 1, 0)
    return essential, design


def _successors(outline: Outline, is_entry: list[bool]) -> Links:
    """Return each node's successors in the control flow.

    A `try` is treated as a choice between its body and its handlers, and a `throw` as leaving the function.
    """
    roles, parent = outline.nodes.roles.tolist(), outline.nodes.parent.tolist()
    successors: Links = {node: set() for node in range(len(roles))}
    for source, target, kind in control_flow(outline, [False] * len(roles), to_the_end=True):
        if kind == EdgeType.RAISE:
            successors[source] |= {_EXIT} if roles[source] & Role.THROW else set()
        elif not (roles[target] & Role.CLOSURE and parent[target] == source != target):
            successors[source].add(_EXIT if is_entry[target] else target)
    for node, role in enumerate(roles):
        if role & Role.CATCH:
            successors[parent[node]].add(node)
    return successors | {_EXIT: set()}


def _reachable(successors: Links, entry: int) -> Links:
    graph, waiting = {}, [entry]
    while waiting:
        if (node := waiting.pop()) not in graph:
            graph[node] = successors[node]
            waiting += graph[node]
    return graph


class _Graph:
    """A control-flow graph that is reduced in place.

    Edges are stored in sets, so parallel edges merge. That reduces an `if` or `switch` whose branches have been
    removed.
    """

    def __init__(self, links: Links, entry: int) -> None:
        self.entry = entry
        self.out: Links = {node: set(targets) for node, targets in links.items()}
        self.into: Links = {node: set() for node in links}
        for node, targets in links.items():
            for target in targets:
                self.into[target].add(node)
        self.changed = set(links)

    def reduced(self, rules: Callable[[_Graph, int], None]) -> Links:
        """Apply `rules` to the nodes until nothing changes, and return the remaining edges.

        Nodes are visited from last to first, so that a long chain collapses in one pass.
        """
        while waiting := sorted(self.changed - {self.entry, _EXIT}, reverse=True):
            self.changed.clear()
            for node in filter(self.out.__contains__, waiting):
                rules(self, node)
        return self.out

    def unlink(self, node: int, targets: set[int]) -> None:
        for target in targets & self.out[node]:
            self.out[node].remove(target)
            self.into[target].remove(node)
            self.changed |= {node, target}

    def bypass(self, node: int) -> None:
        """Remove a node that has exactly one successor, and connect its predecessors to that successor."""
        (following,) = self.out[node]
        self.unlink(node, {following})
        for earlier in list(self.into[node]):
            self.unlink(earlier, {node})
            self.out[earlier].add(following)
            self.into[following].add(earlier)
        del self.out[node]


def _reduce_structured(graph: _Graph, node: int) -> None:
    """Apply the reduction rules of essential complexity to a node.

    Remove its edge to itself (an empty loop). Then, if it has one successor, remove the node if it has one predecessor
    or is that successor's only predecessor.
    """
    graph.unlink(node, {node})
    if len(graph.out[node]) == 1 and 1 in (len(graph.into[node]), len(graph.into[min(graph.out[node])])):
        graph.bypass(node)


def _reduce_call_free(calls: set[int], graph: _Graph, node: int) -> None:
    """Apply the reduction rules of design complexity to a node.

    Remove statements and loops that make no call, and any edge that only skips one such statement.
    """
    if node not in calls:
        graph.unlink(node, {node})
    for step in sorted(graph.out[node] - calls - {node}):
        if step in graph.out[node]:
            graph.unlink(node, graph.out[step] - {step})
    if node not in calls and len(graph.out[node]) == 1:
        graph.bypass(node)
