"""The scanner's syntax arrays as a tree of AST nodes and identifiers."""

from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from codedefect.arrays import Ints, ranges
from codedefect.classes.hypergraph import Tree, code_of
from codedefect.graph.tokens import SUBWORD
from codedefect.languages import Language, Role
from codedefect.syntax import Grammar, Syntax, parse

MOST_BYTES = 24_000
"""Only so much of a file is read, from its start."""
_MOST_SUBWORDS, _MOST_LEAF_BYTES = 12, 120


class Source(NamedTuple):
    syntax: Syntax
    tree: Tree
    at: Ints  # for each node of the tree, the syntax node that it came from


def head_of(source: bytes) -> bytes:
    return source if len(source) <= MOST_BYTES else source[: source.rfind(b"\n", 0, MOST_BYTES) + 1 or MOST_BYTES]


def read(source: bytes, language: Language) -> Source:
    """A name, literal or comment becomes an identifier node for each of its first sub-words. Imports are left out."""
    syntax = parse(head_of(source), language, with_tests=True)
    is_named, is_leaf = syntax.grammar.named[syntax.kind], syntax.size == 1
    is_kept = is_named | ~is_leaf | (syntax.field != 0)
    left_out = np.flatnonzero(syntax.having(Role.IMPORT))
    is_kept[ranges(left_out, syntax.size[left_out])] = False
    is_word = is_named & is_leaf & is_kept
    is_word[0] = False

    spans = zip(syntax.start[is_word].tolist(), syntax.end[is_word].tolist(), strict=True)
    words = [subword_codes(syntax.source[start:end]) for start, end in spans]
    counts = is_kept.astype(np.intp)
    counts[is_word] = list(map(len, words))
    at = np.arange(len(counts)).repeat(counts)
    kinds, fields = _codes(syntax.grammar)
    value, is_identifier = kinds[syntax.kind[at]], is_word[at]
    value[is_identifier] = np.fromiter(chain.from_iterable(words), np.int64)
    parent = (counts.cumsum() - counts)[syntax.parent[at]]
    return Source(syntax, Tree(parent, fields[syntax.field[at]], value, is_identifier), at)


@lru_cache(1 << 16)
def subword_codes(word: bytes) -> tuple[int, ...]:
    return tuple(code_of(part.lower()) for part in SUBWORD.findall(word, 0, _MOST_LEAF_BYTES)[:_MOST_SUBWORDS])


@cache
def _codes(grammar: Grammar) -> tuple[Ints, Ints]:
    kinds, fields = (np.array([code_of(name.encode()) for name in names]) for names in (grammar.kinds, grammar.fields))
    return kinds, fields
