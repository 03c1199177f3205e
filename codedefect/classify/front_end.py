"""Parse a source file into the tree of AST nodes and identifiers from which the classifier's hypergraph is built."""

from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, ranges
from codedefect.classify.hypergraph import Tree, nodes_to_keep, subtree, text_hash
from codedefect.source.grammar import Grammar
from codedefect.source.graph.tokens import SUBWORD
from codedefect.source.languages import Language, Role
from codedefect.source.syntax import Syntax, parse

MAX_BYTES = 24_000
"""Only this many bytes from the start of a file are classified."""
_MAX_SUBWORDS, _MAX_LEAF_BYTES = 12, 120


class ParsedTree(NamedTuple):
    """A file's syntax tree, and the classifier's tree that was derived from it."""

    syntax: Syntax
    tree: Tree
    at: Ints  # for each node of `tree`, the node of `syntax` that it came from


def leading_bytes(source: bytes) -> bytes:
    """Return at most the first `MAX_BYTES` of the source, cut at the end of a line if possible."""
    return source if len(source) <= MAX_BYTES else source[: source.rfind(b"\n", 0, MAX_BYTES) + 1 or MAX_BYTES]


def read_tree(source: bytes, language: Language) -> ParsedTree:
    """Parse the start of a file into the classifier's tree, leaving out imports.

    A name, literal or comment becomes one identifier node for each of its first few sub-words.
    """
    syntax = parse(leading_bytes(source), language, with_tests=True, with_recovery=False)
    is_named, is_leaf = syntax.grammar.named[syntax.kind], syntax.size == 1
    # Drop anonymous tokens such as punctuation, unless they fill a field of their parent, as operators do.
    is_kept = is_named | ~is_leaf | (syntax.field != 0)
    left_out = np.flatnonzero(syntax.has_role(Role.IMPORT))
    is_kept[ranges(left_out, syntax.size[left_out])] = False
    is_word = is_named & is_leaf & is_kept
    is_word[0] = False

    spans = zip(syntax.start[is_word].tolist(), syntax.end[is_word].tolist(), strict=True)
    words = [subword_hashes(syntax.source[start:end]) for start, end in spans]
    # Each syntax node gives `counts` tree nodes: none if dropped, one per sub-word if a word, and otherwise one.
    counts = is_kept.astype(np.intp)
    counts[is_word] = list(map(len, words))
    syntax_nodes = np.arange(len(counts)).repeat(counts)
    kinds, fields = _name_hashes(syntax.grammar)
    value, is_identifier = kinds[syntax.kind[syntax_nodes]], is_word[syntax_nodes]
    value[is_identifier] = np.fromiter(chain.from_iterable(words), np.int64)
    parent = (counts.cumsum() - counts)[syntax.parent[syntax_nodes]]
    return ParsedTree(syntax, Tree(parent, fields[syntax.field[syntax_nodes]], value, is_identifier), syntax_nodes)


def pruned(parsed: ParsedTree, most_nodes: int) -> ParsedTree:
    kept = nodes_to_keep(parsed.tree, most_nodes)
    return ParsedTree(parsed.syntax, subtree(parsed.tree, kept), parsed.at[kept])


@lru_cache(1 << 16)
def subword_hashes(word: bytes) -> tuple[int, ...]:
    """Return the hashes of the first sub-words of a token, in lower case."""
    return tuple(text_hash(part.lower()) for part in SUBWORD.findall(word, 0, _MAX_LEAF_BYTES)[:_MAX_SUBWORDS])


@cache
def _name_hashes(grammar: Grammar) -> tuple[Ints, Ints]:
    """Return the hashes of a grammar's node kinds and field names, indexed by their ids."""
    kinds, fields = (
        np.array([text_hash(name.encode()) for name in names]) for names in (grammar.kinds, grammar.fields)
    )
    return kinds, fields
