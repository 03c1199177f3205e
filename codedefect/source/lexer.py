"""Split code into tokens without parsing it, and hash its lines for the search for copies.

The search also reads fragments of old versions, and in a hook it reads files that are not being scanned. Parsing would
be impossible for the first and too slow for the second.
"""

import re
import struct
import zlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, reduce
from operator import or_

import numpy as np

from codedefect.base.arrays import Records
from codedefect.records.copies import LINE, NOT_INDEXED, OPERAND, IndexedFile
from codedefect.source.languages import Language

LAYOUT, SYMBOL, NAME, NUMBER, STRING = range(5)  # the kinds of token; the last three are operands
STRING_BIT = 1  # is set in the `bits` of a string
_WORD = re.compile(rb"[A-Z]?[a-z\x80-\xff]+|[A-Z]+(?![a-z])|\d+")
_STRINGS = (
    rb""""{3}(?s:.*?)(?:"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z)"""
    rb"""|"(?:[^"\\\n]++|\\.){0,40}+"|'(?:[^'\\\n]++|\\.){0,40}+'(?!\w)|`[^`\n]*+`"""
)
_RECORD = struct.Struct("5I")  # a token's kind, its line breaks, its hash, and the two fields of OPERAND
_POWERS = np.full(256, 0x9E3779B1, np.uint32).cumprod(dtype=np.uint32)  # weigh each token by its place in its line
_KIND_HASH = 0x1234567
_MAX_WORDS_IN_FILTER = 12

Words = tuple[bytes, ...]


@cache
def _token_pattern(language: Language) -> re.Pattern[bytes]:
    return re.compile(rb"[ \t{},;]*+([\w\x80-\xff]++|[().]|\n++|%s|%s|\S)" % (_STRINGS, language.comments))


def tokens_of(text: bytes, language: Language) -> list[bytes]:
    """Return the symbols and operands of a text, without comments, docstrings, braces, commas and semicolons."""
    return [token for token in _token_pattern(language).findall(text + b"\n") if kind_of(token) != LAYOUT]


@cache
def _string_or_comment(language: Language) -> re.Pattern[bytes]:
    return re.compile(rb"(%s)|%s" % (_STRINGS, language.comments))


def without_comments(text: bytes, language: Language) -> bytes:
    return _string_or_comment(language).sub(lambda found: found[1] or b"", text)


def operands_of(tokens: Iterable[bytes]) -> list[bytes]:
    return [token for token in tokens if kind_of(token) > SYMBOL]


def receiver_at(tokens: list[bytes], at: int) -> list[bytes]:
    """Return the object and the access operator before a member, such as `file` and `.`, or none for another token."""
    for operator in [b"."], [b"-", b">"], [b":", b":"]:
        if tokens[max(at - len(operator), 0) : at] == operator:
            return tokens[max(at - len(operator) - 1, 0) : at]
    return []


@lru_cache(1 << 14)
def kind_of(token: bytes) -> int:
    first = token[:1]
    if first.isalpha() or first == b"_" or not first.isascii():
        return NAME
    if first.isdigit():
        return NUMBER
    if len(token) == 1:
        return LAYOUT if token == b"\n" else SYMBOL
    return STRING if first in b"\"'`" and not token.startswith(first * 3) else LAYOUT


@lru_cache(1 << 14)
def words_of(token: bytes) -> Words:
    """Return the words of a name or a string in lower case: `get`, `url` and `2` for `getURL2` or `GET_URL_2`."""
    return tuple(map(bytes.lower, _WORD.findall(token)))


def word_sum(words: Iterable[bytes]) -> int:
    """Return the sum of the words' hashes. Swapping one word for another shifts any name's sum equally."""
    return sum(map(zlib.crc32, words)) & 0xFFFFFFFF


def word_bits(words: Iterable[bytes]) -> int:
    """Return a Bloom filter of the words, which leaves `STRING_BIT` clear."""
    bits = 0
    for hashed in map(zlib.crc32, words):
        bits |= 2 << hashed % 31 | 2 << (hashed >> 8) % 31
    return bits


@lru_cache(1 << 17)
def _record(token: bytes) -> bytes:
    if (kind := kind_of.__wrapped__(token)) == LAYOUT:
        return _RECORD.pack(kind, token.count(b"\n"), 0, 0, 0)
    words = words_of.__wrapped__(token)
    text = token[1:-1] if kind == STRING else token  # the kind of quotes makes no difference
    bits = word_bits(words[:_MAX_WORDS_IN_FILTER]) | STRING_BIT * (kind == STRING)
    return _RECORD.pack(kind, 0, zlib.crc32(text), word_sum(words), bits)


def index_text(language: Language, *parts: bytes) -> IndexedFile:
    """Hash the lines of a text that have an operand and are not imports. Only parsed languages are indexed.

    Several `parts` are numbered as consecutive lines, but a comment or string that one leaves open ends with it.
    """
    if not language.grammar:
        return NOT_INDEXED
    find_tokens = _token_pattern(language).findall
    packed = b"".join([b"".join(map(_record, find_tokens(part + b"\n"))) for part in parts])
    records = np.frombuffer(packed, np.uint32).reshape(-1, 5)
    kind, line = records[:, 0], records[:, 1].cumsum(dtype=np.intp)
    squeezed = b"\n".join(parts).translate(None, b" \t").split(b"\n")
    is_kept = np.bincount(line[kind > SYMBOL], minlength=len(squeezed) + 1) > 0
    is_kept[:-1] &= ~np.fromiter(map(bool, map(re.compile(language.comment_or_import).match, squeezed)), bool)
    kept = np.flatnonzero(is_kept[line] & (kind != LAYOUT))
    if not len(kept):
        return NOT_INDEXED

    records, line = records[kept], line[kept]
    kind, hashed, is_operand = records[:, 0], records[:, 2], records[:, 0] > SYMBOL
    first = np.flatnonzero(np.append(True, line[1:] != line[:-1]))
    weight = _POWERS[(np.arange(len(line)) - first.repeat(np.append(first[1:], len(line)) - first)) % len(_POWERS)]
    lines = np.empty(len(first), LINE)
    lines["number"], lines["owner"] = line[first] + 1, 0xFFFFFFFF
    lines["exact"] = np.add.reduceat(hashed * weight, first, dtype=np.uint32)
    lines["shape"] = np.add.reduceat(np.where(is_operand, kind * _KIND_HASH, hashed) * weight, first, dtype=np.uint32)
    lines["operands"] = np.add.reduceat(is_operand, first, dtype=np.uint32)
    return IndexedFile(lines, np.ascontiguousarray(records[is_operand, 3:]).view(OPERAND).ravel())


def owner_words(path: str, function: str) -> Words:
    """Return the words of a file's name and of a function's qualified name, which say what its code is about."""
    return words_of(path.rpartition("/")[2].partition(".")[0].encode()) + words_of(function.encode())


def set_owners(lines: Records, path: str, names: Sequence[str], units: Records) -> None:
    """Fill in the `owner` of a file's lines, given its units with outer ones first."""
    numbers, owners = lines["number"], lines["owner"]
    starts, stops = numbers.searchsorted(units["start_line"]), numbers.searchsorted(units["end_line"], "right")
    file_bits = word_bits(owner_words(path, ""))
    for name, start, stop in zip(names, starts.tolist(), stops.tolist(), strict=True):
        owners[start:stop] = reduce(or_, map(_name_bits, name.split(".")), file_bits)


@lru_cache(1 << 14)
def _name_bits(name: str) -> int:
    return word_bits(words_of(name.encode()))
