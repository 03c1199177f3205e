"""Build the control-flow edges between statements.

The node of a function or closure is both its entry and its exit. Each node is visited once, parents first. It tells its
children where control goes after them, and where a jump or an exception would lead.
"""

from typing import NamedTuple

from codedefect.source.graph.edges import Edge, EdgeType
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

Target = tuple[int, int]  # a node, and the type of the edge that leads there

MAX_HANDLERS = 16
"""Each call in a `try` has an edge to each handler, which without a limit would be quadratically many."""
_BOUNDARY = Role.SCOPE | Role.CLOSURE | Role.FILE


class _Context(NamedTuple):
    """The nodes of the control structures that enclose a statement. 0 means that there is none."""

    exit: int
    loop: int = 0
    switch: int = 0
    breakable: int = 0
    handlers: tuple[int, ...] = ()  # where an exception goes
    cleanup: int = 0  # the innermost finally clause, which runs before control leaves its `try`


def control_flow(outline: Outline, can_raise: list[bool], to_the_end: bool = False) -> list[Edge]:
    """Return the control-flow edges of an outline.

    `can_raise` says for each node whether it may raise an exception. With `to_the_end`, reaching the end of a function
    also gives an edge, back to the function's node.
    """
    return _Flow(outline, can_raise).build(to_the_end)


class _Flow:
    """Holds the state while the control-flow edges of one outline are built."""

    def __init__(self, outline: Outline, can_raise: list[bool]) -> None:
        self.outline = outline
        self.can_raise = can_raise
        self.roles: list[int] = outline.nodes.roles.tolist()
        self.parent: list[int] = outline.nodes.parent.tolist()
        size = len(self.roles)
        self.body: dict[int, list[int]] = {}
        self.clauses: dict[int, list[int]] = {}
        self.entry = list(range(size))  # the node that runs first; differs only for a do-while loop
        self.after: list[list[Target]] = [[]] * size  # where control goes when the node completes normally
        self.context = [_Context(0)] * size
        self.otherwise: dict[int, int] = {}  # if -> the clause that is tried when its condition fails
        # For each finally clause, the targets of the jumps that pass through it, and the node that each jump leaves.
        self.resumes: dict[int, dict[tuple[Target, ...], int]] = {}
        self.labels: dict[tuple[int, bytes], int] = {}  # by unit and name
        self.edges: list[Edge] = []

    def build(self, to_the_end: bool) -> list[Edge]:
        self._group_children()
        for node, role in enumerate(self.roles):
            if node == 0 or role & _BOUNDARY:
                self._link(node, self._sequence(node, [(node, EdgeType.NEXT)] * to_the_end, _Context(node)))
                continue
            if self.can_raise[node] and not role & Role.THROW:
                self.edges += [(node, handler, EdgeType.RAISE) for handler in self.context[node].handlers]
            self._link(node, self._successors(node, role))
        return self.edges

    def _group_children(self) -> None:
        """Sort each node's children into its body and its clauses, collect the labels, and link closures."""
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

    def _sequence(self, node: int, after: list[Target], context: _Context, kind: int = EdgeType.NEXT) -> list[Target]:
        """Chain the statements in a node's body, and return the target that enters it, or `after` if it is empty."""
        body = self.body.get(node)
        if not body:
            return after
        for child in reversed(body):
            self.after[child], self.context[child] = after, context
            after = [(self.entry[child], EdgeType.NEXT)]
        return [(self.entry[body[0]], kind)]

    def _place(self, clause: int, after: list[Target], context: _Context) -> Target:
        """Record what follows and what encloses a clause, and return the target that branches into it."""
        self.after[clause], self.context[clause] = after, context
        return self.entry[clause], EdgeType.BRANCH

    def _successors(self, node: int, role: int) -> list[Target]:
        after, context = self.after[node], self.context[node]
        if role & (Role.LABEL | Role.LOOP) and node in self.outline.names.own:
            self.labels[self._label(node)] = node
        if role & Role.IF:
            return self._if(node, after, context)
        if role & Role.JUMP:
            return self._sequence(node, self._jump(node, role, context), context)
        if role & Role.LOOP:
            inside = context._replace(loop=node, breakable=node)
            done = [self._place(clause, after, context) for clause in self.clauses.get(node, ())]
            return self._sequence(node, [(node, EdgeType.LOOP)], inside, EdgeType.BRANCH) + (done or after)
        if role & Role.SWITCH:
            return self._switch(node, role, after, context)
        if role & Role.TRY:
            return self._try(node, after, context)
        if role & Role.FINALLY:
            for targets, limit in self.resumes.get(node, {}).items():
                after = after + self._through_cleanup(list(targets), limit, context)
        return self._sequence(node, after, context)

    def _if(self, node: int, after: list[Target], context: _Context) -> list[Target]:
        """Return the successors of an `if`. Its else-ifs are siblings in some grammars and nested in others."""
        previous = node
        for clause in self.clauses.get(node, ()):
            self.otherwise[previous] = self._place(clause, after, context)[0]
            previous = clause
        skipped = [(self.otherwise[node], EdgeType.BRANCH)] if node in self.otherwise else after
        return self._sequence(node, after, context, EdgeType.BRANCH) + skipped

    def _switch(self, node: int, role: int, after: list[Target], context: _Context) -> list[Target]:
        inside = context._replace(switch=node, breakable=node if role & Role.BREAKABLE else context.breakable)
        cases = self.clauses.get(node, [])
        targets = [] if self.outline.defaults.intersection(cases) else list(after)
        following = after
        for case in reversed(cases):
            falls_through = (self.roles[case] | self.roles[self.body.get(case, [case])[-1]]) & Role.FALLS_THROUGH
            targets.append(self._place(case, following if falls_through else after, inside))
            following = [(case, EdgeType.NEXT)]
        return self._sequence(node, targets, context)

    def _try(self, node: int, after: list[Target], context: _Context) -> list[Target]:
        clauses = self.clauses.get(node, [])
        if clauses and self.roles[cleanup := clauses[-1]] & Role.FINALLY:
            self._place(cleanup, after, context)
            self.resumes[cleanup] = {tuple((handler, EdgeType.RAISE) for handler in context.handlers): node}
            clauses, after = clauses[:-1], [(cleanup, EdgeType.NEXT)]
            context = context._replace(handlers=(cleanup,), cleanup=cleanup)
        done = after
        for clause in clauses:
            self._place(clause, after, context)
            if self.roles[clause] & Role.ELSE:
                done = [(clause, EdgeType.NEXT)]
        catches = tuple(clause for clause in clauses if self.roles[clause] & Role.CATCH)[:MAX_HANDLERS]
        if self.can_raise[node]:  # opening the resources of a try-with-resources
            self.edges += [(node, catch, EdgeType.RAISE) for catch in catches]
        return self._sequence(node, done, context._replace(handlers=catches or context.handlers))

    def _jump(self, node: int, role: int, context: _Context) -> list[Target]:
        if role & Role.THROW:
            return [(handler, EdgeType.RAISE) for handler in context.handlers or (context.exit,)]
        if role & Role.RETURN:
            return self._through_cleanup([(context.exit, EdgeType.JUMP)], context.exit, context)
        label = self.labels.get(self._label(node), 0) if node in self.outline.names.own else 0
        if role & Role.GOTO:  # without a label it goes to another case
            return [(label or context.switch or context.exit, EdgeType.JUMP)]
        if label > node:  # a break or continue must be inside its label, so the code is invalid
            return []
        if role & Role.CONTINUE:
            exited = label + (not self.roles[label] & Role.LOOP) if label else context.loop
            targets = [(exited, EdgeType.LOOP)]
        else:
            exited = label or (context.switch if role & Role.YIELD else context.breakable)
            targets = [(target, EdgeType.JUMP) for target, _ in self.after[exited]]
        return self._through_cleanup(targets, exited, context) if exited else []

    def _through_cleanup(self, targets: list[Target], limit: int, context: _Context) -> list[Target]:
        """Return the targets of a jump, redirected to the innermost finally clause if the jump has to run one.

        `limit` is the node that the jump leaves. Only the finally clauses inside it run.
        """
        if context.cleanup and self.parent[context.cleanup] > limit:
            self.resumes[context.cleanup][tuple(targets)] = limit
            return [(context.cleanup, EdgeType.JUMP)]
        return targets
