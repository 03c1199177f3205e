"""All that scoring takes from a file's text, as plain arrays. It is cached by content, and outlives any history."""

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
    text: TextFields
    rows: Records  # [units] of ROW, without scores and history
    spans: Ints  # [3, nodes], lines from 1: each node's first, the last of its head, and the last of its block
    graph: Graph

    def to_bytes(self) -> bytes:
        return pack(self.text, [self.rows, self.spans, *self.graph])

    @classmethod
    def from_bytes(cls, stored: bytes) -> "CodeFeatures":
        labels, (rows, spans, *graph) = unpack(stored)
        return cls(TextFields(*labels), rows.view(ROW), spans, Graph(*graph))


def code_features(analysis: Analysis) -> Iterator[CodeFeatures | None]:
    """For each file of the analysis. None for one without code."""
    outline = analysis.outline
    syntax, rows, spans = outline.syntax, _rows(analysis), _spans(outline)
    hashes, ignored = signatures(outline), ignored_rules(outline)
    bounds = pairwise([*outline.files.tolist(), len(rows)])
    graphs = split_graph(analysis.graph, outline.lines.starts)
    for (first, stop), graph, has_error in zip(bounds, graphs, syntax.has_error, strict=True):
        names, root = outline.unit_names[first:stop], outline.units[first]
        labels = TextFields(
            syntax.language.name,
            syntax.language.parser,
            has_error,
            sorted(analysis.unknown),
            names,
            _told_apart(names, ["", *hashes[first + 1 : stop]]),
            [ignored.get(unit, []) for unit in range(first, stop)] if first in ignored else [],
        )
        own = spans[:, root : root + len(graph.kind)]
        yield CodeFeatures(labels, rows[first:stop], own, graph) if rows["lines"][first] else None


def end_column(line: bytes) -> int:
    """One past the line's end, in the UTF-16 units that SARIF counts."""
    return len(line.decode().encode("utf-16-le")) // 2 + 1


def _rows(analysis: Analysis) -> Records:
    outline = analysis.outline
    rows = np.zeros(len(outline.units), ROW)
    for name, column in analysis.metrics.items():
        rows[name] = column.round(DECIMALS[name])
    starts, ends = analysis.spans()
    before = outline.file_start[outline.units] - 1
    name_lines = np.zeros(len(outline.nodes), np.intp)
    name_lines[list(outline.name_tokens)] = outline.tokens.line[list(outline.name_tokens.values())]
    text = outline.syntax.source.splitlines()
    rows["start_line"], rows["end_line"] = starts, ends
    rows["name_line"] = np.maximum(name_lines[outline.units] - before, starts)
    rows["end_column"] = [end_column(text[line]) for line in (ends + before).tolist()]
    rows["sketch"] = sketches(outline)
    return rows


def _spans(outline: Outline) -> Ints:
    """A head is all of a simple statement, and the condition of an `if`. A function's or class's block is its head."""
    nodes = outline.nodes
    code = np.flatnonzero(outline.lines.is_code)
    has_child = np.append(nodes.parent[1:] == np.arange(len(nodes) - 1), False)
    before_child = np.append(0, code)[code.searchsorted(np.roll(nodes.first_line, -1))]
    head = np.where(has_child, np.maximum(before_child, nodes.first_line), nodes.last_line)
    block = np.where(nodes.roles & Role.SCOPE, head, nodes.last_line)
    spans: Ints = np.array([nodes.first_line, head, block]) - outline.file_start + 1
    return spans


def _told_apart(names: list[str], hashes: list[str]) -> list[str]:
    """Twins of one name and signature are numbered."""
    twins: Counter[tuple[str, str]] = Counter()
    told = []
    for twin in zip(names, hashes, strict=True):
        twins[twin] += 1
        told.append(twin[1] if twins[twin] == 1 else f"{twin[1]}-{twins[twin]}")
    return told
