"""Call edges, by name. A graph stops at its file, so calls to anything else have no edge."""

from codedefect.source.graph.edges import Edge, EdgeType
from codedefect.source.graph.names import Mention, Scopes
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

MAX_OVERLOADS = 4


def call_edges(outline: Outline, calls: list[Mention], scopes: Scopes) -> list[Edge]:
    declared: dict[Mention, list[int]] = {}
    for node, token in outline.name_tokens.items():
        if outline.nodes.roles[node] & Role.SCOPE and outline.tokens.is_operand[token]:
            declared.setdefault((scopes.holder[node], 2 * int(outline.tokens.word[token])), []).append(node)
    known = {name for _, name in declared}
    return [
        (node, callee, EdgeType.CALL)
        for node, name in calls
        if name & ~1 in known
        for callee in scopes.look_up(declared, scopes.holder[node], name)[:MAX_OVERLOADS]
    ]
