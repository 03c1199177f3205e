"""Definition-to-use edges: reaching definitions within a function, and look-up by name beyond it."""

from codedefect.source.graph.edges import Edge, EdgeType
from codedefect.source.graph.names import Mention, Mentions, Scopes
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

MAX_DEFINITIONS = 4
"""For each use. Without a limit, a variable set in every arm of a long chain gives quadratically many edges."""


def data_edges(outline: Outline, mentions: Mentions, flow: list[Edge], scopes: Scopes) -> list[Edge]:
    roles = outline.nodes.roles.tolist()
    scope_of = [node if role & Role.SCOPE else scopes.holder[node] for node, role in enumerate(roles)]

    # Each definition is one bit, numbered within its scope so that the sets stay small.
    definers: dict[int, list[int]] = {}
    bits_of: dict[Mention, int] = {}
    declared: dict[Mention, list[int]] = {}
    made, killed = [0] * len(roles), [0] * len(roles)
    for node, name in mentions.writes:
        scope = scope_of[node]
        nodes = definers.setdefault(scope, [])
        bit = 1 << len(nodes)
        nodes.append(node)
        made[node] |= bit
        bits_of[scope, name] = bits_of.get((scope, name), 0) | bit
        declared.setdefault((scopes.class_of(scope), name - 1) if name & 1 else (scope, name), []).append(node)
    for node, name in mentions.writes:
        killed[node] |= bits_of[scope_of[node], name]

    reaching = _reaching(flow, scope_of, made, killed)
    known = {name for _, name in declared}
    edges = []
    for node, name in mentions.reads:
        if name & ~1 not in known:
            continue
        scope = scope_of[node]
        local = bits_of.get((scope, name), 0)
        if bits := reaching[node] & local:
            for _ in range(MAX_DEFINITIONS):
                last = bits.bit_length() - 1
                edges.append((definers[scope][last], node, EdgeType.DATA))
                bits ^= 1 << last
                if not bits:
                    break
        elif not local or name & 1:
            edges += [(first, node, EdgeType.DATA) for first in scopes.look_up(declared, scope, name)[:1]]
        elif scopes.bare_members and scopes.holder[scope] != scope:  # read before this method sets it, so it is a field
            outer = scopes.look_up(declared, scopes.holder[scope], name)
            edges += [(first, node, EdgeType.DATA) for first in outer[:1]]
    return edges


def _reaching(flow: list[Edge], scope_of: list[int], made: list[int], killed: list[int]) -> list[int]:
    """The definitions that reach each node, by passes in source order over the nodes whose input changed."""
    successors: list[list[int]] = [[] for _ in made]
    for source, target, _ in flow:
        if target != scope_of[source]:  # not the way out
            successors[source].append(target)
    reaching = [0] * len(made)
    stale = bytearray(map(bool, made))
    while (node := stale.find(1)) >= 0:
        while node >= 0:
            stale[node] = 0
            leaving = reaching[node] & ~killed[node] | made[node]
            for target in successors[node]:
                if leaving & ~reaching[target]:
                    reaching[target] |= leaving
                    stale[target] = 1
            node = stale.find(1, node + 1)
    return reaching
