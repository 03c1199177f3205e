"""McCabe's essential and design complexity: the decisions that are left when a control-flow graph has been reduced."""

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
    """For each node, those of its ways out that are left in the essential graph, and in the design graph, less one."""
    roles = outline.nodes.roles
    calls = set(np.flatnonzero(outline.count(Role.CALLEE)).tolist())
    is_entry = ((roles & (Role.SCOPE | Role.CLOSURE | Role.FILE)) != 0).tolist()
    is_entry[0] = True
    successors = _successors(outline, is_entry)
    essential, design = np.zeros((2, len(roles)), np.int64)
    for entry in np.flatnonzero(is_entry).tolist():
        links = _reachable(successors, entry)
        if any(len(targets) > 1 for targets in links.values()):
            for left, rules in (essential, _drop_structure), (design, partial(_drop_callless, calls)):
                for node, targets in _Graph(links, entry).reduced(rules).items():
                    left[node] += max(len(targets) - 1, 0)
    return essential, design


def _successors(outline: Outline, is_entry: list[bool]) -> Links:
    """A `try` chooses between its body and its handlers, and a `throw` leaves the function."""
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
    """Its sets merge parallel edges, which is the rule for an `if` or `switch` whose arms are gone."""

    def __init__(self, links: Links, entry: int) -> None:
        self.entry = entry
        self.out: Links = {node: set(targets) for node, targets in links.items()}
        self.into: Links = {node: set() for node in links}
        for node, targets in links.items():
            for target in targets:
                self.into[target].add(node)
        self.changed = set(links)

    def reduced(self, rules: Callable[["_Graph", int], None]) -> Links:
        """From the last node to the first, so that a long chain falls in one pass."""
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
        """It has one way out."""
        (following,) = self.out[node]
        self.unlink(node, {following})
        for earlier in list(self.into[node]):
            self.unlink(earlier, {node})
            self.out[earlier].add(following)
            self.into[following].add(earlier)
        del self.out[node]


def _drop_structure(graph: _Graph, node: int) -> None:
    """An empty loop goes, a step with one way in and one way out goes, and a sequence becomes one step."""
    graph.unlink(node, {node})
    if len(graph.out[node]) == 1 and 1 in (len(graph.into[node]), len(graph.into[min(graph.out[node])])):
        graph.bypass(node)


def _drop_callless(calls: set[int], graph: _Graph, node: int) -> None:
    """Steps and loops without a call go, and so does an edge that only skips one such step."""
    if node not in calls:
        graph.unlink(node, {node})
    for step in sorted(graph.out[node] - calls - {node}):
        if step in graph.out[node]:
            graph.unlink(node, graph.out[step] - {step})
    if node not in calls and len(graph.out[node]) == 1:
        graph.bypass(node)
