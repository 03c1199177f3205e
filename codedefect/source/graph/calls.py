"""Build the call edges, by matching names. A graph covers one file, so calls into other files have no edge."""

from codedefect.source.graph.edges import Edge, EdgeType
from codedefect.source.graph.names import Mention, Scopes
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

MAX_OVERLOADS = 4


def call_edges(outline: Outline, calls: list[Mention], scopes: Scopes) -> list[Edge]:
    """Return an edge from each calling node to the functions or classes of that name, at most `MAX_OVERLOADS`."""
    declared: dict[Mention, list[int]] = {}
    for node, token in outline.name_tokens.items():
        if outline.nodes.roles[node] & Role.SCOPE and outline.tokens.is_operand[token]:
            declared.setdefault((scopes.holder[node], 2 * int(outline.tokens.word[token])), []).append(node)
    # Names are encoded as in `Mentions`, so `name & ~1` drops the bit that marks a member.
    known = {name for _, name in declared}
    return [
        (node, callee, EdgeType.CALL)
        for node, name in calls
        if name & ~1 in known
        for callee in scopes.look_up(declared, scopes.holder[node], name)[:MAX_OVERLOADS]
    ]
