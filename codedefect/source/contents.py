"""Summarise the code of each unit, so that it can be compared with another version of itself.

The *words* of a unit show where code came from after it was renamed, moved or split up. Baseline files store them, so
their definition must not change. The *logic hash* shows whether an edit changed anything that runs.
"""

import re
import zlib

import numpy as np
from numpy.typing import NDArray

from codedefect.base.arrays import Ints, Mask, ranges
from codedefect.source.languages import Role
from codedefect.source.languages.table import NEVER_MATCHES
from codedefect.source.outline import Outline

Words = NDArray[np.uint32]
"""A unit's distinct names and literals, sorted. Each has 19 bits of a hash, 3 of its length and 10 of its count."""
NO_WORDS: Words = np.zeros(0, np.uint32)
NO_LOGIC = 0  # the logic hash of a file with no code outside its functions

_COUNT_BITS, _MAX_COUNT, _MAX_WEIGHT = 10, 1023, 8
_QUOTES = bytes.maketrans(b"'", b'"')
_INTERPOLATION = re.compile(rb"\{[^{}]*+\}")
_LAYOUT_TOKENS = frozenset(b"( ) { } , ; \\".split())  # formatters add and remove these


def word_id(text: bytes) -> int:
    return zlib.crc32(text) >> 13 << 3 | min(len(text) or 1, _MAX_WEIGHT) - 1


def word_ids(words: Words) -> Ints:
    return (words >> _COUNT_BITS).astype(np.intp)


def word_counts(words: Words) -> Ints:
    return (words & _MAX_COUNT).astype(np.intp)


def word_weights(words: Words) -> Ints:
    """Return each word's length, up to `_MAX_WEIGHT`. Unrelated code shares short words such as `i` and `0`."""
    return word_ids(words) % _MAX_WEIGHT + 1


def words_by_unit(outline: Outline) -> list[Words]:
    """Return the words of each unit, from after its parameter list. A file's words include those of its functions."""
    tokens, lists = outline.tokens, outline.parameter_lists
    body_starts = (lists + outline.syntax.size[lists]) * (lists > 0)
    is_word = tokens.is_operand & (tokens.at >= body_starts[outline.nodes.unit[tokens.node]])
    ids = np.array([word_id(_without_layout(text)) for text in tokens.words], np.int64)
    node, word = tokens.node[is_word], ids[tokens.word[is_word]]
    unit, file = outline.nodes.unit[node], outline.files[outline.file_of[node]]
    pairs, counts = np.unique(np.append(file << 32 | word, (unit << 32 | word)[unit != file]), return_counts=True)
    packed = ((pairs & 0xFFFFFFFF) << _COUNT_BITS | np.minimum(counts, _MAX_COUNT)).astype(np.uint32)
    return np.split(packed, (pairs >> 32).searchsorted(np.arange(1, len(outline.units))))


def logic_hashes(outline: Outline) -> NDArray[np.uint64]:
    """Return a hash of each unit's own code, which edits to comments, imports and layout leave alone.

    A file's hash covers the code outside its functions. Besides its text, a token counts with its position in the unit,
    the depth of its statement, and for an operator the length of its left operand, which parentheses decide.
    """
    syntax, nodes, tokens = outline.syntax, outline.nodes, outline.tokens
    texts, text = _token_texts(outline)
    is_kept = np.array([bool(each) and each not in _LAYOUT_TOKENS for each in texts])[text]
    kept = np.flatnonzero(is_kept & ~_imports(outline)[tokens.node])
    at, node = tokens.at[kept], tokens.node[kept]
    unit = nodes.unit[node]

    order = unit.argsort(kind="stable")
    position = np.empty(len(kept), np.intp)
    position[order] = np.arange(len(kept)) - unit[order].searchsorted(unit[order])
    depth = np.arange(len(nodes)) - np.sort(nodes.at + syntax.size[nodes.at]).searchsorted(nodes.at, "right")
    is_operator = ~tokens.is_operand[kept] & ~np.array([each in (b"[", b"]") for each in texts])[text[kept]]
    is_in_expression = is_operator & (syntax.parent[at] != nodes.at[node])
    left = (position - position[at.searchsorted(syntax.parent[at])]) * is_in_expression

    mixed = np.array(list(map(zlib.crc32, texts)), np.uint64)[text[kept]]
    for part in position, depth[node] - depth[outline.units[unit]], left:
        mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + part.astype(np.uint64)
    hashes = _hashes_of_hidden_text(outline)
    np.add.at(hashes, unit, (mixed ^ mixed >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15))
    return hashes


def _token_texts(outline: Outline) -> tuple[list[bytes], Ints]:
    """Return a list of texts, and each token's index in it. Literals get a form that formatters do not change."""
    kinds, tokens = outline.syntax.grammar.kinds, outline.tokens
    texts = [*(kind[1:-1].encode() for kind in kinds), *map(_plain_literal, tokens.words), b""]
    text = tokens.word + tokens.is_operand * len(kinds)
    syntax, nothing = outline.syntax, len(texts) - 1
    # A string's text includes the code that it interpolates.
    is_string = tokens.roles & Role.STRING != 0
    string_ends = np.maximum.accumulate((tokens.at + syntax.size[tokens.at]) * is_string)
    is_inside = tokens.at < np.append(0, string_ends)[:-1]
    text[is_inside] = nothing
    # Strings that stand side by side are one string. Its text goes to the last of them.
    outer = np.flatnonzero(~is_inside)
    pairs = np.array([outer[:-1], outer[1:]])
    are_siblings = np.equal(*syntax.parent[tokens.at[pairs]])
    for pair in pairs[:, is_string[pairs].all(0) & are_siblings].T:
        (prefix, _, start), (other, _, end) = (texts[each].partition(b'"') for each in text[pair])
        texts.append(max(prefix, other) + b'"' + start.removesuffix(b'"') + end)
        text[pair] = nothing, len(texts) - 1
    return texts, text


def _plain_literal(text: bytes) -> bytes:
    if text[:1].isdigit():
        return text.lower()
    is_one_line_string = text.endswith((b'"', b"'", b"`")) and b"\n" not in text
    return plain_string(text) if is_one_line_string else _without_layout(text).replace(b'\\"', b'"')


def plain_string(text: bytes) -> bytes:
    """Return a string literal with its spaces, except those in interpolated code, and with uniform quotes."""
    text = _INTERPOLATION.sub(lambda code: _without_layout(code[0]), text) if b"{" in text else text
    return text.translate(_QUOTES).replace(b'\\"', b'"')


def _without_layout(text: bytes) -> bytes:
    return text.replace(b"\\\n", b"").translate(_QUOTES, b" \t\n")


def _imports(outline: Outline) -> Mask:
    """Return a mask of the nodes that are imports, including those that only look it, such as a call of `require`."""
    syntax, nodes = outline.syntax, outline.nodes
    is_import: Mask = nodes.roles & Role.IMPORT != 0
    looks_like_import = re.compile(syntax.language.comment_or_import).match
    is_top_level = np.isin(nodes.parent, outline.units[outline.files])
    for node in np.flatnonzero(is_top_level & (nodes.roles & Role.STATEMENT != 0)).tolist():
        text = syntax.source[syntax.start[nodes.at[node]] : syntax.end[nodes.at[node]]]
        is_import[node] |= bool(looks_like_import(_without_layout(text)))
    return is_import


def _hashes_of_hidden_text(outline: Outline) -> NDArray[np.uint64]:
    """Return a hash, for each unit, of what its tokens do not show: significant layout, and lines such as C's `#if`."""
    syntax, lines = outline.syntax, outline.lines
    hashes, unit_of_line = np.zeros(len(outline.units), np.uint64), outline.nodes.unit[lines.owner]
    if syntax.language.significant_layout != NEVER_MATCHES:
        significant = re.compile(syntax.language.significant_layout).findall
        for line, parts in enumerate(map(significant, syntax.source.splitlines())):
            if parts and lines.is_code[line]:
                hashes[unit_of_line[line]] += np.uint64(zlib.crc32(b"".join(parts)))
    if syntax.language.prepare is not bytes:
        is_hidden = lines.is_code.copy()
        starts, newlines = outline.tokens.line, np.flatnonzero(np.frombuffer(syntax.source, np.uint8) == ord("\n"))
        ends = newlines.searchsorted(syntax.end[outline.tokens.at] - 1)  # a macro's body is one token
        is_hidden[ranges(starts, ends - starts + 1)] = False
        text, is_ignored = syntax.source.splitlines(), re.compile(syntax.language.comment_or_import).match
        hidden: dict[int, int] = {}  # a running checksum, so that it does not matter where a line is wrapped
        for line in np.flatnonzero(is_hidden).tolist():
            if not is_ignored(bare := _without_layout(text[line] + b"\n")):
                hidden[unit_of_line[line]] = zlib.crc32(bare, hidden.get(unit_of_line[line], 0))
        hashes[list(hidden)] += np.array(list(hidden.values()), np.uint64)
    return hashes
