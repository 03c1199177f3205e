"""Parse a file once and flatten its tree into arrays, with each node's roles from the language's table."""

import importlib
import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import tree_sitter

from codedefect.arrays import Ints, Mask
from codedefect.languages import Language

_SELECTOR = re.compile(r"(?P<parent>\w+)\.(?P<field>\w+)|((?P<above>\w+)>)?(?P<kind>\w+|'.+')")


@dataclass(frozen=True, eq=False)
class Grammar:
    parser: tree_sitter.Parser
    kinds: list[str]  # by kind id; anonymous tokens are in quotes, and the last one stands for errors
    named: Mask  # [kinds]
    roles_by_kind: Ints  # [parent kinds, kinds]
    roles_by_field: Ints  # [parent kinds, fields]


@dataclass(frozen=True)
class Syntax:
    """A tree in pre-order: node `i` and its descendants are `i` to `i + size[i] - 1`."""

    language: Language
    grammar: Grammar
    source: bytes
    kind: Ints
    start: Ints  # byte offsets
    end: Ints
    size: Ints
    parent: Ints  # the root is its own
    roles: Ints
    has_error: bool

    def having(self, roles: int) -> Mask:
        found: Mask = (self.roles & roles) != 0
        return found


@cache
def grammar_of(language: Language) -> Grammar:
    grammar = tree_sitter.Language(importlib.import_module(language.grammar).language())
    named = [grammar.node_kind_is_named(kind) for kind in range(grammar.node_kind_count)]
    kinds = [("{}" if name else "'{}'").format(grammar.node_kind_for_id(kind)) for kind, name in enumerate(named)]
    kinds.append("ERROR")
    ids: dict[str, list[int]] = {}
    for kind, name in enumerate(kinds):
        ids.setdefault(name, []).append(kind)
    fields = {grammar.field_name_for_id(field): field for field in range(1, grammar.field_count + 1)}
    by_kind = np.zeros((len(kinds), len(kinds)), np.int64)
    by_field = np.zeros((len(kinds), len(fields) + 1), np.int64)
    for role, selectors in language.roles.items():
        for selector in selectors.split():
            parts = _SELECTOR.fullmatch(selector)
            assert parts, selector
            if parts["field"]:
                by_field[ids[parts["parent"]], fields[parts["field"]]] |= role
            elif parts["above"]:
                by_kind[np.ix_(ids[parts["above"]], ids[parts["kind"]])] |= role
            else:
                by_kind[:, ids[parts["kind"]]] |= role
    return Grammar(tree_sitter.Parser(grammar), kinds, np.array([*named, True]), by_kind, by_field)


def parse(source: bytes, language: Language) -> Syntax:
    """`source` is UTF-8 with plain line feeds."""
    grammar = grammar_of(language)
    tree = grammar.parser.parse(source)
    kind, field, start, end, size = _flatten(tree)
    kind = np.minimum(kind, len(grammar.kinds) - 1)
    parent = _parents(size)
    above = kind[parent]
    roles = grammar.roles_by_kind[above, kind] | grammar.roles_by_field[above, field]
    return Syntax(language, grammar, source, kind, start, end, size, parent, roles, tree.root_node.has_error)


def _flatten(tree: tree_sitter.Tree) -> Ints:
    """Rows of kind, field, start, end and size. This loop is the hottest in a scan."""
    cursor = tree.walk()
    down, right, up = cursor.goto_first_child, cursor.goto_next_sibling, cursor.goto_parent
    flat: list[int] = []
    for _ in range(tree.root_node.descendant_count):
        node = cursor.node
        assert node is not None
        size = node.descendant_count
        flat += (node.kind_id, cursor.field_id or 0, node.start_byte, node.end_byte, size)
        if size > 1:
            down()
        else:
            while not right() and up():
                pass
    return np.fromiter(flat, np.intp, len(flat)).reshape(-1, 5).T.copy()


def _parents(size: Ints) -> Ints:
    """In breadth-first order, each run of siblings belongs to the next node that has children."""
    index = np.arange(len(size))
    depth = index - np.bincount(index + size)[:-1].cumsum()
    order = np.argsort(depth.astype(np.min_scalar_type(depth.max())), kind="stable")
    has_children = size > 1
    is_first_child = has_children[order[1:] - 1]
    parent = np.zeros(len(size), np.intp)
    parent[order[1:]] = order[has_children[order]][is_first_child.cumsum() - 1]
    return parent
