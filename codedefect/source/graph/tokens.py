"""The finest level of the graph: operators, sub-words of operands and kinds of expression, hashed into buckets."""

import re
import zlib
from functools import cache, lru_cache
from itertools import chain

import numpy as np

from codedefect.base.arrays import Ints, ranges
from codedefect.source.languages import Role
from codedefect.source.outline import Outline
from codedefect.source.syntax import Grammar

BUCKETS = 8192
MAX_SUBWORDS = 4
SUBWORD = re.compile(rb"^_+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def token_nodes(outline: Outline) -> tuple[Ints, Ints]:
    """Each token's bucket, and the node that it hangs from."""
    syntax, tokens = outline.syntax, outline.tokens
    is_kind = syntax.size > 1
    is_kind &= ~syntax.having(Role.DOCSTRING | Role.NOT_TOKEN)
    is_operator = ~tokens.is_operand & ((tokens.roles & (Role.PUNCTUATION | Role.CLOSER)) == 0)
    is_kind[tokens.at[is_operator]] = True
    is_kind &= (outline.nodes.roles[outline.owner] & Role.IMPORT) == 0

    subwords = list(map(_subwords, tokens.words))
    sizes = np.fromiter(map(len, subwords), np.intp, len(subwords))
    buckets = np.fromiter(chain.from_iterable(subwords), np.intp)
    used = tokens.word[tokens.is_operand]
    operands = buckets[ranges((sizes.cumsum() - sizes)[used], sizes[used])]
    return (
        np.append(_kind_buckets(syntax.grammar)[syntax.kind[is_kind]], operands),
        np.append(outline.owner[is_kind], np.repeat(tokens.node[tokens.is_operand], sizes[used])),
    )


@cache
def _kind_buckets(grammar: Grammar) -> Ints:
    return np.array([zlib.crc32(f"<{kind}>".encode()) % BUCKETS for kind in grammar.kinds])


@lru_cache(1 << 16)
def _subwords(word: bytes) -> tuple[int, ...]:
    return tuple(zlib.crc32(part.lower()) % BUCKETS for part in SUBWORD.findall(word, 0, 60)[:MAX_SUBWORDS])
