"""The structure that metrics, graphs and history share: a file's nodes, its tokens, and who owns each line.

A *node* is the file itself (0), a class, a function or a statement. A *unit* is what gets metrics and a risk: the file
(0) or a function. Everything counts towards the innermost function around it, and towards the file.
"""

from dataclasses import dataclass

import numpy as np

from codedefect.arrays import Ints, Mask, ranges
from codedefect.languages import Role
from codedefect.syntax import Syntax


@dataclass(frozen=True)
class Nodes:
    """In source order, parents first."""

    at: Ints  # index in the syntax arrays
    roles: Ints
    parent: Ints
    holder: Ints  # the nearest function, class or file above it
    unit: Ints
    nesting: Ints  # control structures open at it, its own included
    first_line: Ints  # lines count from 0 until they reach a report
    last_line: Ints
    names: dict[int, int]  # node -> the token that names it, or the label it jumps to

    def __len__(self) -> int:
        return len(self.at)


@dataclass(frozen=True)
class Tokens:
    """Operators and operands, in source order."""

    at: Ints
    roles: Ints
    node: Ints
    line: Ints
    is_operand: Mask
    word: Ints  # an operator's kind, or an operand's index in `words`
    words: list[bytes]  # the distinct operands


@dataclass(frozen=True)
class Lines:
    owner: Ints  # the node whose code or comment stands on the line, or which spans it
    is_code: Mask
    is_comment: Mask  # a comment and no code


@dataclass(frozen=True)
class Outline:
    syntax: Syntax
    owner: Ints  # for each syntax node, the innermost node around it
    nodes: Nodes
    tokens: Tokens
    lines: Lines
    units: Ints  # the node of each unit
    defaults: frozenset[int]  # the cases that take everything left

    def count(self, role: int) -> Ints:
        """How many syntax nodes with this role each node owns."""
        return np.bincount(self.owner[self.syntax.having(role)], minlength=len(self.nodes))

    def name_of(self, node: int) -> bytes:
        token = self.nodes.names.get(node)
        return b"" if token is None or not self.tokens.is_operand[token] else self.tokens.words[self.tokens.word[token]]

    def qualified_name(self, node: int) -> str:
        parts = []
        while node:
            parts.append(self.name_of(node))
            node = self.nodes.holder[node]
        return b".".join(filter(None, reversed(parts))).decode()


def outline(syntax: Syntax) -> Outline:
    is_comment, is_prose = _comments(syntax)
    at, roles = _find_nodes(syntax, is_prose)
    parent, holder, unit, nesting = _relate(at, at + syntax.size[at], roles)
    owner = _innermost(at, at + syntax.size[at], parent, len(syntax.kind))
    breaks = np.flatnonzero(np.frombuffer(syntax.source, np.uint8) == ord("\n"))
    tokens = _tokens(syntax, is_prose, owner, breaks)

    # A node ends with its last token: the grammars let trailing comments into a block.
    last_token = np.append(0, tokens.at)[tokens.at.searchsorted(at + syntax.size[at])]
    first_line = breaks.searchsorted(syntax.start[at])
    last_line = np.maximum(breaks.searchsorted(syntax.end[last_token] - 1), first_line)
    named = np.flatnonzero(tokens.roles & Role.NAME)
    names = dict(zip(tokens.node[named].tolist(), named.tolist(), strict=True))
    nodes = Nodes(at, roles, parent, holder, unit, nesting, first_line, last_line, names)

    cases = np.flatnonzero(roles & Role.CASE).tolist()
    is_default = syntax.language.default_case.match
    defaults = frozenset(case for case in cases if is_default(syntax.source, syntax.start[at[case]]))
    units = np.append(0, np.flatnonzero(roles & Role.FUNCTION))
    return Outline(syntax, owner, nodes, tokens, _lines(syntax, nodes, tokens, is_comment, breaks), units, defaults)


def _comments(syntax: Syntax) -> tuple[Ints, Mask]:
    """The comments and docstring statements, and a mask of all that lies within them."""
    strings = np.flatnonzero(syntax.having(Role.DOCSTRING))
    statements = syntax.parent[strings]
    docstrings = statements[syntax.size[statements] == syntax.size[strings] + 1]
    comments = np.append(np.flatnonzero(syntax.having(Role.COMMENT)), docstrings)
    within = np.zeros(len(syntax.kind), bool)
    within[ranges(comments, syntax.size[comments])] = True
    return comments, within


def _find_nodes(syntax: Syntax, is_prose: Mask) -> tuple[Ints, Ints]:
    is_node = syntax.having(Role.NODE) & ~syntax.having(Role.INLINE) & ~is_prose
    is_node[0] = True
    at = np.flatnonzero(is_node)
    has_body = np.zeros(len(is_node), bool)
    has_body[syntax.parent[syntax.having(Role.BODY)]] = True
    roles = np.where(has_body[at], syntax.roles[at], syntax.roles[at] & ~Role.FUNCTION)
    roles[0] = 0
    return at, roles


def _relate(at: Ints, after: Ints, roles: Ints) -> Ints:
    """Rows of parent, holder, unit and nesting."""
    ends, role_of = after.tolist(), roles.tolist()
    parents, holders, units, depths = [0], [0], [0], [0]
    functions = 0
    for node, start in enumerate(at[1:].tolist(), 1):
        parent = node - 1
        while ends[parent] <= start:
            parent = parents[parent]
        role = role_of[node]
        parents.append(parent)
        holders.append(parent if role_of[parent] & Role.SCOPE else holders[parent])
        if role & Role.FUNCTION:
            functions += 1
            units.append(functions)
            depths.append(0)
        else:
            units.append(units[parent])
            is_else_if = role & Role.IF and role & Role.ELSE
            depths.append(depths[parent] + bool(role & Role.NESTS and not is_else_if))
    return np.array([parents, holders, units, depths])


def _innermost(start: Ints, stop: Ints, parent: Ints, size: int) -> Ints:
    """For each position, the innermost of the nested spans: a span steps up from its parent and back down."""
    step = np.arange(len(parent)) - parent
    steps = np.bincount(start, step, size + 1) - np.bincount(stop, step, size + 1)
    return steps[:size].cumsum().astype(np.intp)


def _tokens(syntax: Syntax, is_prose: Mask, owner: Ints, breaks: Ints) -> Tokens:
    is_leaf = (syntax.size == 1) & ~syntax.having(Role.NOT_TOKEN)
    is_leaf[0] = False
    at = np.flatnonzero((is_leaf | syntax.having(Role.STRING)) & ~is_prose & (syntax.end > syntax.start))
    word, start = syntax.kind[at], syntax.start[at]
    is_operand = syntax.grammar.named[word]
    source = syntax.source
    index: dict[bytes, int] = {}
    spans = zip(start[is_operand].tolist(), syntax.end[at[is_operand]].tolist(), strict=True)
    word[is_operand] = [index.setdefault(source[begin:end], len(index)) for begin, end in spans]
    return Tokens(at, syntax.roles[at], owner[at], breaks.searchsorted(start), is_operand, word, list(index))


def _lines(syntax: Syntax, nodes: Nodes, tokens: Tokens, comments: Ints, breaks: Ints) -> Lines:
    def lines_of(spans: Ints) -> tuple[Ints, Ints]:
        first = breaks.searchsorted(syntax.start[spans])
        counts = breaks.searchsorted(syntax.end[spans] - 1) - first + 1
        return ranges(first, counts), counts

    has_text = np.array([bool(line.strip()) for line in syntax.source.splitlines()], bool)
    size = len(has_text)
    is_code, is_comment = np.zeros((2, size), bool)
    is_comment[lines_of(comments)[0]] = True
    is_code[tokens.line] = True
    is_code[lines_of(tokens.at[(tokens.roles & Role.STRING) != 0])[0]] = True

    # Later assignments win: a line goes to the node that spans it, then to the node of its first token, then to that
    # of its first token that is no bracket (`} else {`), and last to a function that starts there.
    owner = _innermost(np.minimum(nodes.first_line, size), np.minimum(nodes.last_line + 1, size), nodes.parent, size)
    owner = owner.clip(0, len(nodes) - 1)
    for chosen in slice(None), (tokens.roles & (Role.CLOSER | Role.PUNCTUATION)) == 0:
        line, node = tokens.line[chosen], tokens.node[chosen]
        first = np.diff(line, prepend=-1) != 0
        owner[line[first]] = node[first]
    functions = np.flatnonzero(nodes.roles & Role.FUNCTION)
    owner[nodes.first_line[functions]] = functions
    return Lines(owner, is_code & has_text, is_comment & has_text & ~is_code)
