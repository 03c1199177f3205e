"""Extract the code features: everything that scoring needs from a file's text, as plain arrays.

They do not depend on git history, so they are cached by content and stay valid as the history grows.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, Records
from codedefect.base.packing import pack, unpack
from codedefect.records.metrics import DECIMALS
from codedefect.records.unit_table import ROW, TextFields
from codedefect.source.analysis import Analysis
from codedefect.source.graph import Graph, split_graph
from codedefect.source.identity import signatures, sketches
from codedefect.source.ignores import ignored_rules
from codedefect.source.languages import Role
from codedefect.source.outline import Outline


class CodeFeatures(NamedTuple):
    """The code features of one file. Its units are the file itself, followed by its functions."""

    text: TextFields
    rows: Records  # [units] of ROW, with the score and history columns still empty
    spans: Ints  # [3, nodes], line numbers from 1: a node's first line, its header's last, and its block's last
    graph: Graph

    def to_bytes(self) -> bytes:
        return pack(self.text, [self.rows, self.spans, *self.graph])

    @classmethod
    def from_bytes(cls, stored: bytes) -> CodeFeatures:
        text_fields, (rows, spans, *graph) = unpack(stored)
        return cls(TextFields(*text_fields), rows.view(ROW), spans, Graph(*graph))


def code_features(analysis: Analysis) -> Iterator[CodeFeatures | None]:
    """Yield the code features of each file in the analysis, or None for a file without code."""
    outline = analysis.outline
    spans, graphs = _spans(outline), split_graph(analysis.graph, outline.lines.starts)
    for (text_fields, rows), root, graph in zip(unit_rows(analysis), outline.units[outline.files], graphs, strict=True):
        file_spans = spans[:, root : root + len(graph.kind)]
        yield CodeFeatures(text_fields, rows, file_spans, graph) if rows["lines"][0] else None


def unit_rows(analysis: Analysis) -> Iterator[tuple[TextFields, Records]]:
    """Yield the names and the rows of the units of each file in the analysis, with no scores yet."""
    outline = analysis.outline
    syntax, rows = outline.syntax, _rows(analysis)
    hashes, ignored = signatures(outline), ignored_rules(outline)
    for (first, stop), unread in zip(pairwise([*outline.files.tolist(), len(rows)]), syntax.unread, strict=True):
        names = outline.unit_names[first:stop]
        text_fields = TextFields(
            syntax.language.name,
            syntax.language.parser,
            unread,
            sorted(analysis.unknown),
            names,
            _unique_signatures(names, ["", *hashes[first + 1 : stop]]),
            [ignored.get(unit, []) for unit in range(first, stop)] if first in ignored else [],
        )
        yield text_fields, rows[first:stop]


def end_column(line: bytes) -> int:
    """Return the column just past the end of the line, counted from 1 in UTF-16 code units as SARIF requires."""
    return len(line.decode().encode("utf-16-le")) // 2 + 1


def _rows(analysis: Analysis) -> Records:
    """Return a row for each unit, with its metrics, its position and its sketch (a similarity hash)."""
    outline = analysis.outline
    rows = np.zeros(len(outline.units), ROW)
    for name, column in analysis.metrics.items():
        rows[name] = column.round(DECIMALS[name])
    starts, ends = analysis.spans()
    # The files of a batch are concatenated. Subtracting this gives a line number within the unit's file, from 1.
    line_offset = outline.file_start[outline.units] - 1
    name_lines = np.zeros(len(outline.nodes), np.intp)
    name_lines[list(outline.name_tokens)] = outline.tokens.line[list(outline.name_tokens.values())]
    text = outline.syntax.source.splitlines()
    rows["start_line"], rows["end_line"] = starts, ends
    rows["name_line"] = np.maximum(name_lines[outline.units] - line_offset, starts)
    rows["end_column"] = [end_column(text[line]) for line in (ends + line_offset).tolist()]
    rows["sketch"] = sketches(outline)
    return rows


def _spans(outline: Outline) -> Ints:
    """Return the first line, the last header line and the last block line of each node.

    The header is the part before the first child: the condition of an `if`, or all of a simple statement. The block is
    the whole node, except that for a function or class it is only the header.
    """
    nodes = outline.nodes
    code = np.flatnonzero(outline.lines.is_code)
    # Nodes are in pre-order, so a node's first child directly follows it. Find the last line of code before that.
    has_child = np.append(nodes.parent[1:] == np.arange(len(nodes) - 1), False)
    before_child = np.append(0, code)[code.searchsorted(np.roll(nodes.first_line, -1))]
    header_end = np.where(has_child, np.maximum(before_child, nodes.first_line), nodes.last_line)
    block_end = np.where(nodes.roles & Role.SCOPE, header_end, nodes.last_line)
    spans: Ints = np.array([nodes.first_line, header_end, block_end]) - outline.file_start + 1
    return spans


def _unique_signatures(names: list[str], hashes: list[str]) -> list[str]:
    """Return the signature hashes, with "-2", "-3" and so on appended where a name and signature repeat."""
    seen: Counter[tuple[str, str]] = Counter()
    unique = []
    for key in zip(names, hashes, strict=True):
        seen[key] += 1
        unique.append(key[1] if seen[key] == 1 else f"{key[1]}-{seen[key]}")
    return unique
