"""Parse a file with tree-sitter and flatten its syntax tree into arrays.

Each syntax node gets its roles, which are language-neutral flags such as LOOP, from the language's table.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import tree_sitter

from codedefect.base.arrays import Ints, Mask
from codedefect.source.damage import LineRange, unread_lines
from codedefect.source.grammar import Grammar, grammar_of, parse_tree
from codedefect.source.languages import Language, Role
from codedefect.source.languages.table import Span, blank_spans
from codedefect.source.recovery import recover

_FIRST_WORD = re.compile(rb"\w+[?!]?|[-+]{2}|[^\w\s]+")


@dataclass(frozen=True)
class Syntax:
    """The syntax trees of one or more files, as parallel arrays in pre-order.

    Syntax node `i` and its descendants have the indices `i` to `i + size[i] - 1`.
    """

    language: Language
    grammar: Grammar
    source: bytes
    kind: Ints
    field: Ints
    start: Ints  # byte offsets
    end: Ints
    size: Ints
    parent: Ints  # a root is its own parent
    roles: Ints
    offsets: list[int]  # where each file starts in the source
    unread: list[list[LineRange]]  # for each file, the lines where a parse error may have cost a function or a decision
    tests: list[Span]  # the byte ranges of inline tests, which are blanked in `source`

    def has_role(self, roles: int) -> Mask:
        """Return a mask of the syntax nodes that have any of these roles."""
        found: Mask = (self.roles & roles) != 0
        return found


def parse(source: bytes, language: Language, with_tests: bool = False, with_recovery: bool = True) -> Syntax:
    """Parse one file, which must be UTF-8 with plain line feeds. Inline tests are blanked unless `with_tests`."""
    grammar, text = grammar_of(language), language.prepare(source)
    tree = parse_tree(text, language)
    if with_recovery:
        text, tree = recover(text, tree, language)
    if tests := [] if with_tests else list(_inline_tests(tree, text, language)):
        source, tree = blank_spans(source, tests), parse_tree(blank_spans(text, tests), language)
    kind, field, start, end, size = _flatten(tree)
    kind = np.minimum(kind, len(grammar.kinds) - 1)
    _refine_kinds(kind, start, end, text, grammar)
    parent = parents(size)
    parent_kind = kind[parent]
    roles = grammar.roles_by_kind[parent_kind, kind] | grammar.roles_by_field[parent_kind, field]
    if Role.ELSE_KEYWORD in language.roles:
        _mark_else_branches(roles, parent, grammar.named[kind])
    unread = unread_lines(tree, text, source, language) if with_recovery else []
    return Syntax(language, grammar, source, kind, field, start, end, size, parent, roles, [0], [unread], tests)


def _refine_kinds(kind: Ints, start: Ints, end: Ints, text: bytes, grammar: Grammar) -> None:
    """Apply the language's `kinds_by_first_word`, in place."""
    for old, words in grammar.by_first_word.items():
        at = np.flatnonzero(kind == old)
        first_words = map(_FIRST_WORD.match, repeat(text), start[at].tolist(), end[at].tolist())
        kind[at] = [words.get(word[0], old) if word else old for word in first_words]


def _mark_else_branches(roles: Ints, parent: Ints, is_named: Mask) -> None:
    """Give the role ELSE, in place, to the first named sibling after each ELSE_KEYWORD."""
    keywords = np.flatnonzero(roles & Role.ELSE_KEYWORD)
    candidates = np.flatnonzero(is_named & np.isin(parent, parent[keywords]) & (roles & Role.COMMENT == 0))
    branches = np.append(candidates, 0)[candidates.searchsorted(keywords)]
    branches = branches[parent[branches] == parent[keywords]]
    roles[branches] |= Role.ELSE


def join(files: Sequence[Syntax]) -> Syntax:
    """Concatenate parsed single files of one language, so that they can be analysed as one batch."""
    sources = [file.source.removesuffix(b"\n") + b"\n" for file in files]
    counts, lengths = np.array([len(file.kind) for file in files]), np.array(list(map(len, sources)))
    roots, offsets = counts.cumsum() - counts, lengths.cumsum() - lengths
    columns = ((file.kind, file.field, file.start, file.end, file.size, file.parent, file.roles) for file in files)
    kind, field, start, end, size, parent, roles = map(np.concatenate, zip(*columns, strict=True))
    start += offsets.repeat(counts)
    end += offsets.repeat(counts)
    parent += roots.repeat(counts)
    roles[roots[1:]] = Role.FILE
    moved = zip(files, offsets.tolist(), strict=True)
    tests = [(first + offset, last + offset) for file, offset in moved for first, last in file.tests]
    arrays = kind, field, start, end, size, parent, roles
    unread = [lines for file in files for lines in file.unread]
    return Syntax(files[0].language, files[0].grammar, b"".join(sources), *arrays, offsets.tolist(), unread, tests)


def _inline_tests(tree: tree_sitter.Tree, text: bytes, language: Language) -> Iterator[Span]:
    """Yield the byte range of each inline test, from its marker (such as `#[test]`) to the end of the marked item."""
    roles, test_end = grammar_of(language).roles_by_kind[0], 0

    def has_role(node: tree_sitter.Node | None, role: int) -> bool:
        return bool(node and not node.is_error and roles[node.kind_id] & role)

    for mark in re.compile(language.inline_tests).finditer(text) if language.inline_tests else ():
        node = tree.root_node.named_descendant_for_byte_range(mark.start(), mark.start() + 1)
        if mark.start() < test_end or not (node and has_role(node, Role.DECORATOR)):
            continue
        if (owner := node.parent) and owner.parent and has_role(owner.child(0), Role.DECORATOR):
            node = owner  # a field's value or a match arm, which holds its own attributes
        while node and has_role(node, Role.DECORATOR | Role.COMMENT):
            node = node.next_named_sibling
        if node and not node.is_error:
            test_end = node.end_byte + text.startswith(b",", node.end_byte)
            yield mark.start(), test_end


def _flatten(tree: tree_sitter.Tree) -> Ints:
    """Return five rows that give each syntax node's kind, field, start, end and size. This is a scan's hottest loop."""
    cursor, row, flat = tree.walk(), struct.Struct("5I").pack, bytearray()
    for _ in range(tree.root_node.descendant_count):
        node = cursor.node
        assert node is not None
        size = node.descendant_count
        flat += row(node.kind_id, cursor.field_id or 0, node.start_byte, node.end_byte, size)
        if size > 1:
            cursor.goto_first_child()
        else:
            while not cursor.goto_next_sibling() and cursor.goto_parent():
                pass
    return np.frombuffer(flat, np.uint32).reshape(-1, 5).T.astype(np.intp, "C")


def parents(size: Ints) -> Ints:
    """Return the parent of each node of a tree, given the sizes of the subtrees in pre-order.

    This relies on breadth-first order, in which each run of siblings belongs to the next node that has children.
    """
    index = np.arange(len(size))
    # A node's depth is the number of nodes before it, minus those whose subtrees have already ended.
    depth = index - np.bincount(index + size)[:-1].cumsum()
    order = np.argsort(depth.astype(np.min_scalar_type(depth.max())), kind="stable")
    has_children = size > 1
    is_first_child = has_children[order[1:] - 1]
    parent = np.zeros(len(size), np.intp)
    parent[order[1:]] = order[has_children[order]][is_first_child.cumsum() - 1]
    return parent
