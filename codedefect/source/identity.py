"""Compute the hashes that identify a function after it has been moved or renamed.

Baseline files store both the signature and the sketch, so their definitions must not change.
"""

import zlib

import numpy as np

from codedefect.base.arrays import Ints, distinct
from codedefect.source.outline import Outline

MAX_SKETCH_DISTANCE = 14
"""Two sketches that differ in at most this many of their 64 bits are taken to come from nearly the same code."""


def signatures(outline: Outline) -> list[str]:
    """Return a hash of each unit's parameter list, ignoring white space and commas. The file's is an empty string."""
    syntax = outline.syntax
    lists, (further, units) = outline.parameter_lists, outline.further_parameter_lists
    ends = syntax.end[lists] * (lists > 0)
    ends[units] = syntax.end[further]
    spans = zip(syntax.start[lists[1:]].tolist(), ends[1:].tolist(), strict=True)
    hashes = (zlib.crc32(syntax.source[start:end].translate(None, b" \t\n,")) for start, end in spans)
    return ["", *(f"{each:08x}" for each in hashes)]


def sketches(outline: Outline) -> Ints:
    """Return each unit's sketch: a 64-bit SimHash of the set of its operands. Similar code gets similar bits."""
    tokens = outline.tokens
    hashes = np.fromiter(map(zlib.crc32, tokens.words), np.uint64, len(tokens.words))
    for _ in range(2):  # spread the 32 bits over 64
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    node, word = tokens.node[tokens.is_operand], tokens.word[tokens.is_operand]
    # Distinct (unit, operand) pairs, each packed into one integer. An operand also counts for its file.
    of_functions = distinct(outline.nodes.unit[node] << 32 | word)
    pairs = distinct(np.append(of_functions, outline.files[outline.file_of[node]] << 32 | word))
    bits = np.unpackbits(hashes.astype("<u8")[pairs & 0xFFFFFFFF].view(np.uint8)).reshape(-1, 64)
    counts = np.bincount(pairs >> 32, minlength=len(outline.units))
    ones = np.zeros((len(counts), 64), np.int32)
    ones[counts > 0] = np.add.reduceat(bits, (counts.cumsum() - counts)[counts > 0], dtype=np.int32)
    # A bit of the sketch is set if it is set in the hashes of more than half of the unit's operands.
    return np.packbits(2 * ones > counts[:, None]).view("<u8")
