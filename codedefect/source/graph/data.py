"""Build the data-flow edges, which lead from the definition of a variable to its uses.

Within a function they follow reaching definitions. Variables from outside it are looked up by name.
"""

from codedefect.source.graph.edges import Edge, EdgeType
from codedefect.source.graph.names import Mention, Mentions, Scopes
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

MAX_DEFINITIONS = 4
"""The most definitions that one use is linked to.

Without a limit, a variable that is set in every branch of a long chain gives quadratically many edges.
"""


def data_edges(outline: Outline, mentions: Mentions, flow: list[Edge], scopes: Scopes) -> list[Edge]:
    """Return an edge from each definition of a variable to each use that it reaches."""
    roles = outline.nodes.roles.tolist()
    scope_of = [node if role & Role.SCOPE else scopes.holder[node] for node, role in enumerate(roles)]

    # Each definition is one bit, numbered within its scope so that the sets stay small.
    definers: dict[int, list[int]] = {}
    bits_of: dict[Mention, int] = {}
    declared: dict[Mention, list[int]] = {}
    generated, killed = [0] * len(roles), [0] * len(roles)
    for node, name in mentions.writes:
        scope = scope_of[node]
        nodes = definers.setdefault(scope, [])
        bit = 1 << len(nodes)
        nodes.append(node)
        generated[node] |= bit
        bits_of[scope, name] = bits_of.get((scope, name), 0) | bit
        declared.setdefault((scopes.class_of(scope), name - 1) if name & 1 else (scope, name), []).append(node)
    for node, name in mentions.writes:
        killed[node] |= bits_of[scope_of[node], name]

    reaching = _reaching_definitions(flow, scope_of, generated, killed)
    # The lowest bit of a name marks a member of the method's own object (see `Mentions`).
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
        elif (
            scopes.implicit_receiver and scopes.holder[scope] != scope
        ):  # read before this method sets it, so it is a field
            outer = scopes.look_up(declared, scopes.holder[scope], name)
            edges += [(first, node, EdgeType.DATA) for first in outer[:1]]
    return edges


def _reaching_definitions(flow: list[Edge], scope_of: list[int], generated: list[int], killed: list[int]) -> list[int]:
    """Return the bit set of the definitions that reach each node.

    It makes passes in source order over the nodes whose input changed, until none does.
    """
    successors: list[list[int]] = [[] for _ in generated]
    for source, target, _ in flow:
        if target != scope_of[source]:  # skip exits, which lead back to the function's own node
            successors[source].append(target)
    reaching = [0] * len(generated)
    stale = bytearray(map(bool, generated))
    while (node := stale.find(1)) >= 0:
        while node >= 0:
            stale[node] = 0
            leaving = reaching[node] & ~killed[node] | generated[node]
            for target in successors[node]:
                if leaving & ~reaching[target]:
                    reaching[target] |= leaving
                    stale[target] = 1
            node = stale.find(1, node + 1)
    return reaching
