"""Build a file's outline: its nodes, its tokens and the owner of each line. Metrics, graphs and history all use it.

A *node* is the file itself (node 0), a class, a function or a statement, as opposed to a *syntax node* of tree-sitter.
A *unit* is what gets metrics and a risk: the file (unit 0) or a function. Code counts towards the innermost function
around it, and towards the file. When several files are joined into one batch, each is a node and a unit, and is its own
parent and holder.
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
_IS_HOLDER = Role.SCOPE | Role.FILE


@dataclass(frozen=True)
class Nodes:
    """The nodes as parallel arrays, in source order with parents before their children."""

    at: Ints  # index in the syntax arrays
    roles: Ints
    parent: Ints
    holder: Ints  # the nearest enclosing function, class or file
    unit: Ints
    nesting: Ints  # the number of control structures around it in its unit, itself included
    first_line: Ints  # lines count from 0 until they reach a report
    last_line: Ints

    def __len__(self) -> int:
        return len(self.at)


@dataclass(frozen=True)
class Tokens:
    """The operators and operands as parallel arrays, in source order."""

    at: Ints  # index in the syntax arrays
    roles: Ints
    node: Ints  # the innermost node around the token
    line: Ints
    is_operand: Mask
    word: Ints  # an operator's kind, or an operand's index in `words`
    words: list[bytes]  # the distinct operands


@dataclass(frozen=True)
class Lines:
    """The owner and the type of each line, as arrays indexed by line (except `starts`)."""

    owner: Ints  # the node whose code or comment is on the line, or which spans it
    is_code: Mask
    is_comment: Mask  # a comment and no code
    has_comment: Mask
    starts: Ints  # the first line of each file
    is_test: Mask  # part of a blanked inline test, so counted as neither code, comment nor blank


@dataclass(frozen=True)
class Outline:
    """The nodes, tokens, lines and names of one file, or of several files joined into one batch."""

    syntax: Syntax
    owner: Ints  # for each syntax node, the innermost node around it
    nodes: Nodes
    tokens: Tokens
    lines: Lines
    names: Names
    units: Ints  # the node of each unit
    files: Ints  # the units that are files
    defaults: frozenset[int]  # the nodes that are the default case of a switch

    def count(self, role: int) -> Ints:
        """Return, for each node, how many of the syntax nodes that it owns have this role."""
        return np.bincount(self.owner[self.syntax.has_role(role)], minlength=len(self.nodes))

    @cached_property
    def file_of(self) -> Ints:
        """For each node, the index of its file in the batch."""
        roots: Ints = (self.nodes.parent == np.arange(len(self.nodes))).cumsum()
        return roots - 1

    @cached_property
    def file_start(self) -> Ints:
        """For each node, the first line of its file."""
        return self.lines.starts[self.file_of]

    @cached_property
    def unit_names(self) -> list[str]:
        """The qualified name of each unit. A file's name is the empty string."""
        names = qualified_names(self.syntax, self.nodes.at, self.names)
        return [names[node] or "<unnamed>" if node in names else "" for node in self.units.tolist()]

    @cached_property
    def name_tokens(self) -> dict[int, int]:
        """The index of the last token of each node's name, keyed by node."""
        tokens = self.tokens.at.searchsorted(list(self.names.last.values()), "right") - 1
        return dict(zip(self.names.last, tokens.tolist(), strict=True))

    @cached_property
    def parameter_lists(self) -> Ints:
        """For each unit, the syntax node of the first parameter list after its name, or 0 if it has none."""
        lists = np.flatnonzero(self.syntax.has_role(Role.PARAMETERS))[::-1]  # reversed, so that the first list wins
        name_ends = np.zeros(len(self.nodes), np.intp)
        name_ends[list(self.names.last)] = list(self.names.last.values())
        is_after_name = lists > name_ends[self.owner[lists]]
        lists = lists[is_after_name]
        of_node = np.zeros(len(self.nodes), np.intp)
        of_node[self.owner[lists]] = lists
        of_node[self.units[self.files]] = 0
        return of_node[self.units]

    @cached_property
    def further_parameter_lists(self) -> tuple[Ints, Ints]:
        """The syntax nodes of the parameter lists that follow a unit's first one, as in Scala, and their units."""
        lists = np.flatnonzero(self.syntax.has_role(Role.PARAMETERS))
        units = self.nodes.unit[self.owner[lists]]
        first = self.parameter_lists[units]
        is_further = (first > 0) & (lists > first) & (self.syntax.parent[lists] == self.syntax.parent[first])
        return lists[is_further], units[is_further]


def outline(syntax: Syntax) -> Outline:
    """Build the outline of a parsed file, or of a batch of joined files."""
    comments, in_comment = _comments(syntax)
    at, roles = _find_nodes(syntax, in_comment)
    parent, holder, unit, nesting = _hierarchy(at, at + syntax.size[at], roles)
    owner = _innermost(at, at + syntax.size[at], parent, len(syntax.kind))
    newlines = np.flatnonzero(np.frombuffer(syntax.source, np.uint8) == ord("\n"))
    tokens = _tokens(syntax, in_comment, owner, newlines)

    # A node ends with its last token: the grammars let trailing comments into a block.
    last_token = np.maximum(np.append(0, tokens.at)[tokens.at.searchsorted(at + syntax.size[at])], at)
    first_line = newlines.searchsorted(syntax.start[at])
    last_line = np.maximum(newlines.searchsorted(syntax.end[last_token] - 1), first_line)
    nodes = Nodes(at, roles, parent, holder, unit, nesting, first_line, last_line)

    cases = np.flatnonzero(roles & Role.CASE).tolist()
    is_default = re.compile(syntax.language.default_case).match
    defaults = frozenset(case for case in cases if is_default(syntax.source, syntax.start[at[case]]))
    units = np.append(0, np.flatnonzero(roles & _STARTS_UNIT))
    files = np.flatnonzero(roles[units] & Role.FUNCTION == 0)
    lines = _lines(syntax, nodes, tokens, comments, newlines)
    return Outline(syntax, owner, nodes, tokens, lines, find_names(syntax, at, owner), units, files, defaults)


def _comments(syntax: Syntax) -> tuple[Ints, Mask]:
    """Return the syntax nodes that are comments or docstrings, and a mask of them and their descendants."""
    strings = np.flatnonzero(syntax.has_role(Role.DOCSTRING))
    statements = syntax.parent[strings]
    docstrings = statements[syntax.size[statements] == syntax.size[strings] + 1]
    comments = np.append(np.flatnonzero(syntax.has_role(Role.COMMENT)), docstrings)
    within = np.zeros(len(syntax.kind), bool)
    within[ranges(comments, syntax.size[comments])] = True
    return comments, within


def _find_nodes(syntax: Syntax, in_comment: Mask) -> tuple[Ints, Ints]:
    """Return the index in the syntax arrays, and the roles, of each syntax node that becomes a node."""
    is_node = syntax.has_role(Role.NODE | Role.FILE) & ~syntax.has_role(Role.INLINE) & ~in_comment
    has_body = syntax.has_role(Role.BODY)
    has_body[syntax.parent[has_body]] = True
    is_node &= has_body | ~syntax.has_role(Role.NEEDS_BODY)
    is_node[syntax.parent[syntax.has_role(Role.REPLACES_PARENT)]] = False
    is_node[0] = True
    at = np.flatnonzero(is_node)
    roles = syntax.roles[at]
    # A function without a body is only a declaration, and counts as a statement.
    roles = np.where(has_body[at] | (roles & Role.FUNCTION == 0), roles, roles & ~Role.FUNCTION | Role.STATEMENT)
    roles[0] = 0
    return at, roles


def _hierarchy(at: Ints, after: Ints, roles: Ints) -> Ints:
    """Return four rows that give each node's parent, holder, unit and nesting depth."""
    ends, role_of = after.tolist(), roles.tolist()
    parents, holders, units, depths = [0], [0], [0], [0]
    last_unit = 0
    for node, start in enumerate(at[1:].tolist(), 1):
        role = role_of[node]
        parent = node if role & Role.FILE else node - 1
        while ends[parent] <= start:
            parent = parents[parent]
        parents.append(parent)
        holders.append(parent if role_of[parent] & _IS_HOLDER else holders[parent])
        if role & _STARTS_UNIT:
            last_unit += 1
            units.append(last_unit)
            depths.append(0)
        else:
            units.append(units[parent])
            is_else_if = role & Role.IF and role & Role.ELSE
            depths.append(depths[parent] + bool(role & Role.NESTS and not is_else_if))
    return np.array([parents, holders, units, depths])


def _innermost(start: Ints, stop: Ints, parent: Ints, size: int) -> Ints:
    """Return, for each of `size` positions, the index of the innermost of the nested spans that covers it.

    The result is a running sum: each span adds its index minus its parent's at its start, and subtracts that again at
    its stop. A root must start where its file does, and extends to the next root.
    """
    step = np.arange(len(parent)) - parent
    steps = np.bincount(start, step, size + 1) - np.bincount(stop, step, size + 1)
    roots = np.flatnonzero(step == 0)
    later_roots = start[roots[1:]]
    steps[later_roots] += np.diff(roots)
    return steps[:size].cumsum().astype(np.intp)


def _tokens(syntax: Syntax, in_comment: Mask, owner: Ints, newlines: Ints) -> Tokens:
    """Collect the tokens: the tree's leaves outside comments and docstrings, with each string as one token."""
    is_leaf = (syntax.size == 1) & ~syntax.has_role(Role.NOT_TOKEN | Role.FILE)
    is_leaf[0] = False
    at = np.flatnonzero((is_leaf | syntax.has_role(Role.STRING)) & ~in_comment & (syntax.end > syntax.start))
    word, start = syntax.kind[at], syntax.start[at]
    is_operand = syntax.grammar.named[word]
    source = syntax.source
    index: dict[bytes, int] = {}
    spans = zip(start[is_operand].tolist(), syntax.end[at[is_operand]].tolist(), strict=True)
    word[is_operand] = [index.setdefault(source[begin:end], len(index)) for begin, end in spans]
    return Tokens(at, syntax.roles[at], owner[at], newlines.searchsorted(start), is_operand, word, list(index))


def _lines(syntax: Syntax, nodes: Nodes, tokens: Tokens, comments: Ints, newlines: Ints) -> Lines:
    """Classify each line as code, comment or inline test, and find the node that owns it."""

    def lines_of(start: Ints, end: Ints) -> Ints:
        first = newlines.searchsorted(start)
        return ranges(first, newlines.searchsorted(np.maximum(end - 1, start)) - first + 1).clip(0, size - 1)

    has_text = np.frombuffer(bytes(map(bool, map(bytes.strip, syntax.source.splitlines()))), bool)
    size = len(has_text)
    has_token, has_comment, is_test = np.zeros((3, size), bool)
    strings = tokens.at[(tokens.roles & Role.STRING) != 0]
    has_token[tokens.line] = has_token[lines_of(syntax.start[strings], syntax.end[strings])] = True
    has_comment[lines_of(syntax.start[comments], syntax.end[comments])] = True
    for start, end in syntax.tests:
        is_test[newlines.searchsorted(start) : newlines.searchsorted(end - 1) + 1] = True
    is_comment = has_text & has_comment & ~has_token

    # Later assignments win: a line goes to the node that spans it, then to the node of its first token, then to that
    # of its first token that is not punctuation (`} else {`), and last to the first function that starts there.
    starts, roots = newlines.searchsorted(syntax.offsets), np.append(0, np.flatnonzero(nodes.roles & Role.FILE))
    first, stop = np.minimum([nodes.first_line, nodes.last_line + 1], size)
    first[roots] = starts
    last_of_file = (np.append(roots[1:], len(nodes)) - 1).repeat(np.append(starts[1:], size) - starts)
    owner = np.minimum(_innermost(first, stop, nodes.parent, size), last_of_file)
    for chosen in slice(None), (tokens.roles & (Role.CLOSING_BRACKET | Role.PUNCTUATION)) == 0:
        line, node = tokens.line[chosen], tokens.node[chosen]
        first = np.diff(line, prepend=-1) != 0
        owner[line[first]] = node[first]
    functions = np.flatnonzero(nodes.roles & Role.FUNCTION)[::-1]
    owner[nodes.first_line[functions]] = functions
    return Lines(owner, has_text & ~is_comment, is_comment, has_comment, starts, is_test & ~has_text)
