"""Load a language's tree-sitter grammar, compile its table into arrays of roles, and run its parser."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import count
from pkgutil import resolve_name

import numpy as np
import tree_sitter

from codedefect.base.arrays import Ints, Mask
from codedefect.base.errors import Unscannable
from codedefect.base.limits import MAX_PARSER_PASSES, MAX_SYNTAX_NODES, require_at_most
from codedefect.source.languages import WITH_GRAMMARS, Language

_CHUNK_BYTES = 8192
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
    by_first_word: dict[int, dict[bytes, int]]  # the language's `kinds_by_first_word`, with kind ids


@cache
def grammar_version(language: Language) -> str:
    """Return the installed version of the package with the language's grammar, or "" if it has none."""
    return language.grammar and version(language.grammar.partition(":")[0])


def grammar_versions() -> dict[str, str]:
    return {language.name: grammar_version(language) for language in WITH_GRAMMARS}


@cache
def parser_of(language: Language) -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(resolve_name(language.grammar)()))


@cache
def grammar_of(language: Language) -> Grammar:
    """Load a language's grammar, and compile the selectors of its table into arrays of roles."""
    grammar = parser_of(language).language
    assert grammar
    named = [grammar.node_kind_is_named(kind) for kind in range(grammar.node_kind_count)]
    kinds = [("{}" if name else "'{}'").format(grammar.node_kind_for_id(kind)) for kind, name in enumerate(named)]
    added = {kind for words in language.kinds_by_first_word.values() for kind in words.values()}.difference(kinds)
    kinds += [*sorted(added), "ERROR"]
    named += [not kind.startswith("'") for kind in sorted(added)]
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
    by_first_word = {
        kind: {word.encode(): ids[new][0] for word, new in words.items()}
        for name, words in language.kinds_by_first_word.items()
        for kind in ids[name]
    }
    return Grammar(kinds, np.array([*named, True]), fields, by_kind, by_field, by_first_word)


def parse_tree(text: bytes, language: Language) -> tree_sitter.Tree:
    """Run tree-sitter on the text. Raises `Unscannable` if it is too broken to parse, or the tree is too large.

    The parser is fed in chunks, so that it can be stopped after a fixed number of reads. Unlike a timeout, that gives
    the same result on every machine.
    """
    reads = count(-MAX_PARSER_PASSES * (len(text) // _CHUNK_BYTES + 20))
    tree = parser_of(language).parse(chunk_reader(text, _CHUNK_BYTES, lambda: next(reads) >= 0))
    if tree is None or next(reads) > 0:
        raise Unscannable("too broken to parse")
    require_at_most(MAX_SYNTAX_NODES, tree.root_node.descendant_count, "syntax nodes")
    return tree


def chunk_reader(text: bytes, size: int, should_stop: Callable[[], bool]) -> Callable[[int, object], bytes]:
    """Return a function that feeds the text to a parser, and ends it early once `should_stop`.

    It always ends with a line feed. Without one, Kotlin's grammar can search for the end of an annotation forever.
    """
    text = text if text.endswith(b"\n") else text + b"\n"
    is_cut = False

    def read(offset: int, _: object) -> bytes:
        nonlocal text, is_cut
        if should_stop() and not is_cut:
            text, is_cut = text[:offset] + b"\n", True
        return text[offset : offset + size]

    return read
