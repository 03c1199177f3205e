"""Compute the graph's tokens: operators, sub-words of operands and kinds of syntax node, hashed into buckets."""

import re
import zlib
from functools import cache, lru_cache
from itertools import chain

import numpy as np

from codedefect.base.arrays import Ints, ranges
from codedefect.source.grammar import Grammar
from codedefect.source.languages import Role
from codedefect.source.outline import Outline

BUCKETS = 8192
MAX_SUBWORDS = 4
# The parts of a camelCase or snake_case name: leading underscores, a word, an acronym or a number.
SUBWORD = re.compile(rb"^_+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def token_nodes(outline: Outline) -> tuple[Ints, Ints]:
    """Return each token's hash bucket, and the node that the token belongs to."""
    syntax, tokens = outline.syntax, outline.tokens
    # Inner syntax nodes and operators are represented by their kind, except within imports.
    uses_kind = syntax.size > 1
    uses_kind &= ~syntax.has_role(Role.DOCSTRING | Role.NOT_TOKEN)
    is_operator = ~tokens.is_operand & ((tokens.roles & (Role.PUNCTUATION | Role.CLOSING_BRACKET)) == 0)
    uses_kind[tokens.at[is_operator]] = True
    uses_kind &= (outline.nodes.roles[outline.owner] & Role.IMPORT) == 0

    # Each distinct operand is split once, and its buckets are repeated wherever it occurs.
    subwords = list(map(_subwords, tokens.words))
    sizes = np.fromiter(map(len, subwords), np.intp, len(subwords))
    buckets = np.fromiter(chain.from_iterable(subwords), np.intp)
    used = tokens.word[tokens.is_operand]
    operands = buckets[ranges((sizes.cumsum() - sizes)[used], sizes[used])]
    return (
        np.append(_kind_buckets(syntax.grammar)[syntax.kind[uses_kind]], operands),
        np.append(outline.owner[uses_kind], np.repeat(tokens.node[tokens.is_operand], sizes[used])),
    )


@cache
def _kind_buckets(grammar: Grammar) -> Ints:
    return np.array([zlib.crc32(f"<{kind}>".encode()) % BUCKETS for kind in grammar.kinds])


@lru_cache(1 << 16)
def _subwords(word: bytes) -> tuple[int, ...]:
    return tuple(zlib.crc32(part.lower()) % BUCKETS for part in SUBWORD.findall(word, 0, 60)[:MAX_SUBWORDS])
