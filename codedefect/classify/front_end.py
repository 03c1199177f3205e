"""The scanner's syntax arrays as a tree of AST nodes and identifiers."""

from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, ranges
from codedefect.classify.hypergraph import Tree, text_hash
from codedefect.source.graph.tokens import SUBWORD
from codedefect.source.languages import Language, Role
from codedefect.source.syntax import Grammar, Syntax, parse

MAX_BYTES = 24_000
"""Only so much of a file is read, from its start."""
_MAX_SUBWORDS, _MAX_LEAF_BYTES = 12, 120


class ParsedTree(NamedTuple):
    syntax: Syntax
    tree: Tree
    at: Ints  # for each node of the tree, the syntax node that it came from


def leading_bytes(source: bytes) -> bytes:
    return source if len(source) <= MAX_BYTES else source[: source.rfind(b"\n", 0, MAX_BYTES) + 1 or MAX_BYTES]


def read_tree(source: bytes, language: Language) -> ParsedTree:
    """A name, literal or comment becomes an identifier node for each of its first sub-words. Imports are left out."""
    syntax = parse(leading_bytes(source), language, with_tests=True)
    is_named, is_leaf = syntax.grammar.named[syntax.kind], syntax.size == 1
    is_kept = is_named | ~is_leaf | (syntax.field != 0)
    left_out = np.flatnonzero(syntax.having(Role.IMPORT))
    is_kept[ranges(left_out, syntax.size[left_out])] = False
    is_word = is_named & is_leaf & is_kept
    is_word[0] = False

    spans = zip(syntax.start[is_word].tolist(), syntax.end[is_word].tolist(), strict=True)
    words = [subword_hashes(syntax.source[start:end]) for start, end in spans]
    counts = is_kept.astype(np.intp)
    counts[is_word] = list(map(len, words))
    at = np.arange(len(counts)).repeat(counts)
    kinds, fields = _codes(syntax.grammar)
    value, is_identifier = kinds[syntax.kind[at]], is_word[at]
    value[is_identifier] = np.fromiter(chain.from_iterable(words), np.int64)
    parent = (counts.cumsum() - counts)[syntax.parent[at]]
    return ParsedTree(syntax, Tree(parent, fields[syntax.field[at]], value, is_identifier), at)


@lru_cache(1 << 16)
def subword_hashes(word: bytes) -> tuple[int, ...]:
    return tuple(text_hash(part.lower()) for part in SUBWORD.findall(word, 0, _MAX_LEAF_BYTES)[:_MAX_SUBWORDS])


@cache
def _codes(grammar: Grammar) -> tuple[Ints, Ints]:
    kinds, fields = (
        np.array([text_hash(name.encode()) for name in names]) for names in (grammar.kinds, grammar.fields)
    )
    return kinds, fields
