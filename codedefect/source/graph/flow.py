"""Control-flow edges between statements.

A function's or closure's node is both its entry and its exit. Each node is visited once, parents first, and hands its
children what they need to know: where control goes after them, and where a jump or an exception would lead.
"""

from typing import NamedTuple

from codedefect.source.graph.edges import Edge, EdgeType
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

Target = tuple[int, int]  # a node, and the type of the edge that leads there

MAX_HANDLERS = 16
"""Each call in a `try` has an edge to each handler, which without a limit would be quadratically many."""
_BOUNDARY = Role.SCOPE | Role.CLOSURE | Role.FILE


class _Around(NamedTuple):
    """The structures around a statement. 0 means none."""

    exit: int
    loop: int = 0
    switch: int = 0
    breakable: int = 0
    handlers: tuple[int, ...] = ()  # where an exception goes
    cleanup: int = 0  # the finally clause that any way out passes


def control_flow(outline: Outline, can_raise: list[bool], to_the_end: bool = False) -> list[Edge]:
    """With `to_the_end`, running off the end of a function is an edge too."""
    return _Flow(outline, can_raise).build(to_the_end)


class _Flow:
    def __init__(self, outline: Outline, can_raise: list[bool]) -> None:
        self.outline = outline
        self.can_raise = can_raise
        self.roles: list[int] = outline.nodes.roles.tolist()
        self.parent: list[int] = outline.nodes.parent.tolist()
        size = len(self.roles)
        self.body: dict[int, list[int]] = {}
        self.clauses: dict[int, list[int]] = {}
        self.entry = list(range(size))
        self.after: list[list[Target]] = [[]] * size
        self.around = [_Around(0)] * size
        self.otherwise: dict[int, int] = {}  # if -> the clause that is tried when its condition fails
        self.resumes: dict[int, dict[tuple[Target, ...], int]] = {}  # finally -> jumps that passed, and their limits
        self.labels: dict[tuple[int, bytes], int] = {}  # by unit and name
        self.edges: list[Edge] = []

    def build(self, to_the_end: bool) -> list[Edge]:
        self._group_children()
        for node, role in enumerate(self.roles):
            if node == 0 or role & _BOUNDARY:
                self._link(node, self._sequence(node, [(node, EdgeType.NEXT)] * to_the_end, _Around(node)))
                continue
            if self.can_raise[node] and not role & Role.THROW:
                self.edges += [(node, handler, EdgeType.RAISE) for handler in self.around[node].handlers]
            self._link(node, self._successors(node, role))
        return self.edges

    def _group_children(self) -> None:
        for node, role in enumerate(self.roles):
            parent = self.parent[node]
            if role & Role.LABEL:
                self.labels.setdefault(self._label(node), node)
            if role & Role.CLOSURE:
                self.edges.append((parent, node, EdgeType.BRANCH))
            elif role & Role.CLAUSE and self.roles[parent] & Role.NESTS:
                self.clauses.setdefault(parent, []).append(node)
            elif node and not role & _BOUNDARY:
                self.body.setdefault(parent, []).append(node)
        for node in sorted(self.body, reverse=True):
            if self.roles[node] & Role.BODY_FIRST:
                self.entry[node] = self.entry[self.body[node][0]]

    def _label(self, node: int) -> tuple[int, bytes]:
        return self.outline.nodes.unit[node], self.outline.names.own.get(node, b"")

    def _link(self, node: int, targets: list[Target]) -> None:
        for target, kind in targets:
            self.edges.append((node, target, kind))

    def _sequence(self, node: int, after: list[Target], around: _Around, kind: int = EdgeType.NEXT) -> list[Target]:
        """Chain the statements in a node's body, and return the way in."""
        body = self.body.get(node)
        if not body:
            return after
        for child in reversed(body):
            self.after[child], self.around[child] = after, around
            after = [(self.entry[child], EdgeType.NEXT)]
        return [(self.entry[body[0]], kind)]

    def _place(self, clause: int, after: list[Target], around: _Around) -> Target:
        self.after[clause], self.around[clause] = after, around
        return self.entry[clause], EdgeType.BRANCH

    def _successors(self, node: int, role: int) -> list[Target]:
        after, around = self.after[node], self.around[node]
        if role & (Role.LABEL | Role.LOOP) and node in self.outline.names.own:
            self.labels[self._label(node)] = node
        if role & Role.IF:
            return self._if(node, after, around)
        if role & Role.JUMP:
            return self._sequence(node, self._jump(node, role, around), around)
        if role & Role.LOOP:
            inside = around._replace(loop=node, breakable=node)
            done = [self._place(clause, after, around) for clause in self.clauses.get(node, ())]
            return self._sequence(node, [(node, EdgeType.LOOP)], inside, EdgeType.BRANCH) + (done or after)
        if role & Role.SWITCH:
            return self._switch(node, role, after, around)
        if role & Role.TRY:
            return self._try(node, after, around)
        if role & Role.FINALLY:
            for targets, limit in self.resumes.get(node, {}).items():
                after = after + self._through_cleanup(list(targets), limit, around)
        return self._sequence(node, after, around)

    def _if(self, node: int, after: list[Target], around: _Around) -> list[Target]:
        """Else-ifs are siblings in some grammars and nested in others."""
        previous = node
        for clause in self.clauses.get(node, ()):
            self.otherwise[previous] = self._place(clause, after, around)[0]
            previous = clause
        skipped = [(self.otherwise[node], EdgeType.BRANCH)] if node in self.otherwise else after
        return self._sequence(node, after, around, EdgeType.BRANCH) + skipped

    def _switch(self, node: int, role: int, after: list[Target], around: _Around) -> list[Target]:
        inside = around._replace(switch=node, breakable=node if role & Role.BREAKABLE else around.breakable)
        cases = self.clauses.get(node, [])
        targets = [] if self.outline.defaults.intersection(cases) else list(after)
        following = after
        for case in reversed(cases):
            targets.append(self._place(case, following if self.roles[case] & Role.FALLS_THROUGH else after, inside))
            following = [(case, EdgeType.NEXT)]
        return self._sequence(node, targets, around)

    def _try(self, node: int, after: list[Target], around: _Around) -> list[Target]:
        clauses = self.clauses.get(node, [])
        if clauses and self.roles[cleanup := clauses[-1]] & Role.FINALLY:
            self._place(cleanup, after, around)
            self.resumes[cleanup] = {tuple((handler, EdgeType.RAISE) for handler in around.handlers): node}
            clauses, after = clauses[:-1], [(cleanup, EdgeType.NEXT)]
            around = around._replace(handlers=(cleanup,), cleanup=cleanup)
        done = after
        for clause in clauses:
            self._place(clause, after, around)
            if self.roles[clause] & Role.ELSE:
                done = [(clause, EdgeType.NEXT)]
        catches = tuple(clause for clause in clauses if self.roles[clause] & Role.CATCH)[:MAX_HANDLERS]
        if self.can_raise[node]:  # its resources
            self.edges += [(node, catch, EdgeType.RAISE) for catch in catches]
        return self._sequence(node, done, around._replace(handlers=catches or around.handlers))

    def _jump(self, node: int, role: int, around: _Around) -> list[Target]:
        if role & Role.THROW:
            return [(handler, EdgeType.RAISE) for handler in around.handlers or (around.exit,)]
        if role & Role.RETURN:
            return self._through_cleanup([(around.exit, EdgeType.JUMP)], around.exit, around)
        label = self.labels.get(self._label(node), 0) if node in self.outline.names.own else 0
        if role & Role.GOTO:  # without a label it goes to another case
            return [(label or around.switch or around.exit, EdgeType.JUMP)]
        if label > node:  # the code is broken
            return []
        if role & Role.CONTINUE:
            left = label + (not self.roles[label] & Role.LOOP) if label else around.loop
            targets = [(left, EdgeType.LOOP)]
        else:
            left = label or (around.switch if role & Role.YIELD else around.breakable)
            targets = [(target, EdgeType.JUMP) for target, _ in self.after[left]]
        return self._through_cleanup(targets, left, around) if left else []

    def _through_cleanup(self, targets: list[Target], limit: int, around: _Around) -> list[Target]:
        """A jump that leaves everything inside the node `limit` first runs the finally clauses in between."""
        if around.cleanup and self.parent[around.cleanup] > limit:
            self.resumes[around.cleanup][tuple(targets)] = limit
            return [(around.cleanup, EdgeType.JUMP)]
        return targets
