"""The structure that metrics, graphs and history share: a file's nodes, its tokens, and who owns each line.

A *node* is the file itself (0), a class, a function or a statement. A *unit* is what gets metrics and a risk: the file
(0) or a function. Everything counts towards the innermost function around it, and towards the file. Where
files were joined, each further one is a node and a unit too, and its own parent and holder.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from codedefect.base.arrays import Ints, Mask, ranges
from codedefect.source.languages import Role
from codedefect.source.naming import Names, find_names, qualified_names
from codedefect.source.syntax import Syntax

_STARTS_UNIT = Role.FUNCTION | Role.FILE
_HOLDS = Role.SCOPE | Role.FILE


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
    has_comment: Mask
    starts: Ints  # each file's first
    is_test: Mask  # left out, and neither code, comment nor blank


@dataclass(frozen=True)
class Outline:
    syntax: Syntax
    owner: Ints  # for each syntax node, the innermost node around it
    nodes: Nodes
    tokens: Tokens
    lines: Lines
    names: Names
    units: Ints  # the node of each unit
    files: Ints  # the units that are files
    defaults: frozenset[int]  # the cases that take everything left

    def count(self, role: int) -> Ints:
        """How many syntax nodes with this role each node owns."""
        return np.bincount(self.owner[self.syntax.having(role)], minlength=len(self.nodes))

    @cached_property
    def file_of(self) -> Ints:
        """For each node, the number of its file."""
        roots: Ints = (self.nodes.parent == np.arange(len(self.nodes))).cumsum()
        return roots - 1

    @cached_property
    def file_start(self) -> Ints:
        """For each node, the first line of its file."""
        return self.lines.starts[self.file_of]

    @cached_property
    def unit_names(self) -> list[str]:
        """Qualified. The file's is empty."""
        names = qualified_names(self.syntax, self.nodes.at, self.names)
        return [names[node] or "<unnamed>" if node in names else "" for node in self.units.tolist()]

    @cached_property
    def name_tokens(self) -> dict[int, int]:
        """By node, the token that its name ends with."""
        tokens = self.tokens.at.searchsorted(list(self.names.last.values()), "right") - 1
        return dict(zip(self.names.last, tokens.tolist(), strict=True))

    @cached_property
    def parameter_lists(self) -> Ints:
        """For each unit, the first after its name, in the syntax arrays. 0 if it has none."""
        lists = np.flatnonzero(self.syntax.having(Role.PARAMETERS))[::-1]
        name_ends = np.zeros(len(self.nodes), np.intp)
        name_ends[list(self.names.last)] = list(self.names.last.values())
        lists = lists[lists > name_ends[self.owner[lists]]]
        of_node = np.zeros(len(self.nodes), np.intp)
        of_node[self.owner[lists]] = lists
        of_node[self.units[self.files]] = 0
        return of_node[self.units]


def outline(syntax: Syntax) -> Outline:
    is_comment, is_prose = _comments(syntax)
    at, roles = _find_nodes(syntax, is_prose)
    parent, holder, unit, nesting = _relate(at, at + syntax.size[at], roles)
    owner = _innermost(at, at + syntax.size[at], parent, len(syntax.kind))
    breaks = np.flatnonzero(np.frombuffer(syntax.source, np.uint8) == ord("\n"))
    tokens = _tokens(syntax, is_prose, owner, breaks)

    # A node ends with its last token: the grammars let trailing comments into a block.
    last_token = np.maximum(np.append(0, tokens.at)[tokens.at.searchsorted(at + syntax.size[at])], at)
    first_line = breaks.searchsorted(syntax.start[at])
    last_line = np.maximum(breaks.searchsorted(syntax.end[last_token] - 1), first_line)
    nodes = Nodes(at, roles, parent, holder, unit, nesting, first_line, last_line)

    cases = np.flatnonzero(roles & Role.CASE).tolist()
    is_default = re.compile(syntax.language.default_case).match
    defaults = frozenset(case for case in cases if is_default(syntax.source, syntax.start[at[case]]))
    units = np.append(0, np.flatnonzero(roles & _STARTS_UNIT))
    files = np.flatnonzero(roles[units] & Role.FUNCTION == 0)
    lines = _lines(syntax, nodes, tokens, is_comment, breaks)
    return Outline(syntax, owner, nodes, tokens, lines, find_names(syntax, at, owner), units, files, defaults)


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
    is_node = syntax.having(Role.NODE | Role.FILE) & ~syntax.having(Role.INLINE) & ~is_prose
    has_body = syntax.having(Role.BODY)
    has_body[syntax.parent[has_body]] = True
    is_node &= has_body | ~syntax.having(Role.NEEDS_BODY)
    is_node[syntax.parent[syntax.having(Role.REPLACES)]] = False
    is_node[0] = True
    at = np.flatnonzero(is_node)
    roles = syntax.roles[at]
    roles = np.where(has_body[at] | (roles & Role.FUNCTION == 0), roles, roles & ~Role.FUNCTION | Role.STATEMENT)
    roles[0] = 0
    return at, roles


def _relate(at: Ints, after: Ints, roles: Ints) -> Ints:
    """Rows of parent, holder, unit and nesting."""
    ends, role_of = after.tolist(), roles.tolist()
    parents, holders, units, depths = [0], [0], [0], [0]
    functions = 0
    for node, start in enumerate(at[1:].tolist(), 1):
        role = role_of[node]
        parent = node if role & Role.FILE else node - 1
        while ends[parent] <= start:
            parent = parents[parent]
        parents.append(parent)
        holders.append(parent if role_of[parent] & _HOLDS else holders[parent])
        if role & _STARTS_UNIT:
            functions += 1
            units.append(functions)
            depths.append(0)
        else:
            units.append(units[parent])
            is_else_if = role & Role.IF and role & Role.ELSE
            depths.append(depths[parent] + bool(role & Role.NESTS and not is_else_if))
    return np.array([parents, holders, units, depths])


def _innermost(start: Ints, stop: Ints, parent: Ints, size: int) -> Ints:
    """For each position, the innermost of the nested spans: a span steps up from its parent and back down.

    A root must start where its file does, and lasts until the next one.
    """
    step = np.arange(len(parent)) - parent
    steps = np.bincount(start, step, size + 1) - np.bincount(stop, step, size + 1)
    roots = np.flatnonzero(step == 0)
    steps[start[roots[1:]]] += roots[1:] - roots[:-1]
    return steps[:size].cumsum().astype(np.intp)


def _tokens(syntax: Syntax, is_prose: Mask, owner: Ints, breaks: Ints) -> Tokens:
    is_leaf = (syntax.size == 1) & ~syntax.having(Role.NOT_TOKEN | Role.FILE)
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
    def lines_of(start: Ints, end: Ints) -> Ints:
        first = breaks.searchsorted(start)
        return ranges(first, breaks.searchsorted(np.maximum(end - 1, start)) - first + 1).clip(0, size - 1)

    has_text = np.frombuffer(bytes(map(bool, map(bytes.strip, syntax.source.splitlines()))), bool)
    size = len(has_text)
    has_token, has_comment, is_test = np.zeros((3, size), bool)
    strings = tokens.at[(tokens.roles & Role.STRING) != 0]
    has_token[tokens.line] = has_token[lines_of(syntax.start[strings], syntax.end[strings])] = True
    has_comment[lines_of(syntax.start[comments], syntax.end[comments])] = True
    for start, end in syntax.tests:
        is_test[breaks.searchsorted(start) : breaks.searchsorted(end - 1) + 1] = True
    is_comment = has_text & has_comment & ~has_token

    # Later assignments win: a line goes to the node that spans it, then to the node of its first token, then to that
    # of its first token that is no bracket (`} else {`), and last to the first function that starts there.
    starts, roots = breaks.searchsorted(syntax.offsets), np.append(0, np.flatnonzero(nodes.roles & Role.FILE))
    first, stop = np.minimum([nodes.first_line, nodes.last_line + 1], size)
    first[roots] = starts
    last_of_file = (np.append(roots[1:], len(nodes)) - 1).repeat(np.append(starts[1:], size) - starts)
    owner = np.minimum(_innermost(first, stop, nodes.parent, size), last_of_file)
    for chosen in slice(None), (tokens.roles & (Role.CLOSER | Role.PUNCTUATION)) == 0:
        line, node = tokens.line[chosen], tokens.node[chosen]
        first = np.diff(line, prepend=-1) != 0
        owner[line[first]] = node[first]
    functions = np.flatnonzero(nodes.roles & Role.FUNCTION)[::-1]
    owner[nodes.first_line[functions]] = functions
    return Lines(owner, has_text & ~is_comment, is_comment, has_comment, starts, is_test & ~has_text)
