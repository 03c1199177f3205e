"""Parse a file with tree-sitter and flatten its syntax tree into arrays.

Each syntax node gets its roles, which are language-neutral flags such as LOOP, from the language's table.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pkgutil import resolve_name

import numpy as np
import tree_sitter

from codedefect.base.arrays import Ints, Mask
from codedefect.base.errors import Unscannable
from codedefect.base.limits import MAX_PARSER_PASSES, MAX_SYNTAX_NODES, require_at_most
from codedefect.source.languages import WITH_GRAMMARS, Language, Role
from codedefect.source.languages.table import Span, blank_spans

_CHUNK_BYTES = 8192  # bytes
# A selector in a language's table: `parent.field`, or a kind, a 'token' or `*` with an optional `parent>` before it.
_SELECTOR = re.compile(r"(?P<parent>\w+)\.(?P<field>\w+)|((?P<above>\w+)>)?(?P<kind>\w+|'.+'|\*)")


@dataclass(frozen=True, eq=False)
class Grammar:
    """The node kinds and fields of a tree-sitter grammar, with tables for looking up a syntax node's roles."""

    kinds: list[str]  # by kind id; anonymous tokens are in quotes, and the last one stands for errors
    named: Mask  # [kinds]
    fields: list[str]  # by field id; 0 is for children in no field
    roles_by_kind: Ints  # [parent kinds, kinds]
    roles_by_field: Ints  # [parent kinds, fields]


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
    has_error: list[bool]  # for each file
    tests: list[Span]  # the byte ranges of inline tests, which are blanked in `source`

    def has_role(self, roles: int) -> Mask:
        """Return a mask of the syntax nodes that have any of these roles."""
        found: Mask = (self.roles & roles) != 0
        return found


@cache
def grammar_versions() -> dict[str, str]:
    """Return the installed version of each grammar's package, keyed by language name."""
    return {language.name: version(language.grammar.partition(":")[0]) for language in WITH_GRAMMARS}


@cache
def _parser(language: Language) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(resolve_name(language.grammar)()))


@cache
def grammar_of(language: Language) -> Grammar:
    """Load a language's grammar, and compile the selectors of its table into arrays of roles."""
    grammar = _parser(language).language
    assert grammar
    named = [grammar.node_kind_is_named(kind) for kind in range(grammar.node_kind_count)]
    kinds = [("{}" if name else "'{}'").format(grammar.node_kind_for_id(kind)) for kind, name in enumerate(named)]
    kinds.append("ERROR")
    ids: dict[str, list[int]] = {"*": np.flatnonzero(named).tolist()}
    for kind, name in enumerate(kinds):
        ids.setdefault(name, []).append(kind)
    fields = [grammar.field_name_for_id(field) or "" for field in range(grammar.field_count + 1)]
    by_kind = np.zeros((len(kinds), len(kinds)), np.int64)
    by_field = np.zeros((len(kinds), len(fields)), np.int64)
    for role, selectors in language.roles.items():
        for selector in selectors.split():
            parts = _SELECTOR.fullmatch(selector)
            assert parts, selector
            if parts["field"]:
                by_field[ids[parts["parent"]], fields.index(parts["field"])] |= role
            elif parts["above"]:
                by_kind[np.ix_(ids[parts["above"]], ids[parts["kind"]])] |= role
            else:
                by_kind[:, ids[parts["kind"]]] |= role
    return Grammar(kinds, np.array([*named, True]), fields, by_kind, by_field)


def parse(source: bytes, language: Language, with_tests: bool = False) -> Syntax:
    """Parse one file, which must be UTF-8 with plain line feeds. Inline tests are blanked unless `with_tests`."""
    grammar, text = grammar_of(language), language.prepare(source)
    tree = _parse_tree(text, language)
    if tests := [] if with_tests else list(_inline_tests(tree, text, language)):
        source, tree = blank_spans(source, tests), _parse_tree(blank_spans(text, tests), language)
    kind, field, start, end, size = _flatten(tree)
    kind = np.minimum(kind, len(grammar.kinds) - 1)
    parent = parents(size)
    parent_kind = kind[parent]
    roles = grammar.roles_by_kind[parent_kind, kind] | grammar.roles_by_field[parent_kind, field]
    has_error = tree.root_node.has_error
    if has_error and language.has_macros:
        # Macros often keep correct code from parsing, so only an opening brace directly under an ERROR counts.
        has_error = bool((roles[parent_kind == len(grammar.kinds) - 1] & Role.OPENING_BRACE).any())
    return Syntax(language, grammar, source, kind, field, start, end, size, parent, roles, [0], [has_error], tests)


def _parse_tree(text: bytes, language: Language) -> tree_sitter.Tree:
    """Run tree-sitter on the text. Raises `Unscannable` if it is too broken to parse, or the tree is too large.

    The parser is fed in chunks, so that it can be stopped after a fixed number of reads. Unlike a timeout, that gives
    the same result on every machine.
    """
    reads_left = MAX_PARSER_PASSES * (len(text) // _CHUNK_BYTES + 20)

    def read(offset: int, _: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return text[offset : offset + _CHUNK_BYTES] if reads_left > 0 else b""

    tree = _parser(language).parse(read)
    if tree is None or reads_left <= 0:
        raise Unscannable("too broken to parse")
    require_at_most(MAX_SYNTAX_NODES, tree.root_node.descendant_count, "syntax nodes")
    return tree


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
    errors = [any(file.has_error) for file in files]
    return Syntax(files[0].language, files[0].grammar, b"".join(sources), *arrays, offsets.tolist(), errors, tests)


def _inline_tests(tree: tree_sitter.Tree, text: bytes, language: Language) -> Iterator[Span]:
    """Yield the byte range of each inline test, from its marker (such as `#[test]`) to the end of the marked item."""
    roles, test_end = grammar_of(language).roles_by_kind[0], 0
    for mark in re.compile(language.inline_tests).finditer(text) if language.inline_tests else ():
        if mark.start() >= test_end:
            node = tree.root_node.named_descendant_for_byte_range(mark.start(), mark.start() + 1)
            is_mark = node and not node.is_error and roles[node.kind_id] & Role.DECORATOR
            while is_mark and node and not node.is_error and roles[node.kind_id] & (Role.DECORATOR | Role.COMMENT):
                node = node.next_named_sibling
            if is_mark and node and not node.is_error:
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
