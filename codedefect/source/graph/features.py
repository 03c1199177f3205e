"""Compute the numeric features of the graph's nodes and units (equation 3 of the HAG-SDP paper).

They describe a node's kind and contents, and the metrics of its function and file.
"""

import numpy as np

from codedefect.base.arrays import Floats, Ints
from codedefect.source.graph.edges import EdgeType
from codedefect.source.languages import Role
from codedefect.source.metrics import Metrics, decisions
from codedefect.source.outline import Outline

KINDS = Role.NODE.bit_length() + 1
NODE_FEATURES = (
    *("code_lines", "comment_lines", "span", "nesting", "position", "children", "tokens", "characters", "decisions"),
    *("calls", "strings", "numbers", "writes", "definitions_read", "uses_fed", "callers", "ways_in"),
)
_UNIT_METRICS = (
    *("lines", "comment_lines", "cyclomatic", "nesting", "parameters", "halstead_distinct_operators"),
    *("halstead_distinct_operands", "halstead_volume", "halstead_difficulty", "maintainability"),
)
UNIT_FEATURES = (*_UNIT_METRICS, "functions", "callers", "has_grammar")


def node_kinds(outline: Outline) -> Ints:
    """Return each node's kind, which means the same in every language.

    The kind is the position, from 1, of the node's highest bit in `Role.NODE`: its most specific role. A file's is 0.
    """
    kinds: Ints = np.frexp(outline.nodes.roles & Role.NODE)[1]
    return kinds


def node_features(outline: Outline, lines: Ints, edges: Ints) -> Floats:
    """Return log(1 + x) of each of `NODE_FEATURES`, with a row for each node."""
    nodes, tokens, syntax = outline.nodes, outline.tokens, outline.syntax
    size = len(nodes)
    source, target, kind = edges
    unit_node = outline.units[nodes.unit]
    is_data = kind == EdgeType.DATA
    comments = np.flatnonzero(outline.lines.is_comment)
    code = np.flatnonzero(outline.lines.is_code)
    last_of_file = code.searchsorted(np.append(outline.lines.starts[1:], len(outline.lines.owner))) - 1
    file = outline.file_of[outline.lines.owner[comments]]
    # A comment line counts for the next line of code, or for the file's last line of code if none follows.
    following: Ints = np.minimum(code.searchsorted(comments), last_of_file[file])
    explained = code[following]
    is_in_file = outline.file_of[outline.lines.owner[explained]] == file
    explained = explained[is_in_file]
    columns = [
        lines,
        np.bincount(outline.lines.owner[explained], minlength=size),
        nodes.last_line - nodes.first_line,
        nodes.nesting,
        nodes.first_line - nodes.first_line[unit_node],
        np.bincount(source[kind == EdgeType.SYNTAX], minlength=size),
        np.bincount(tokens.node, minlength=size),
        np.bincount(tokens.node, syntax.end[tokens.at] - syntax.start[tokens.at], size),
        decisions(outline),
        *map(outline.count, (Role.CALLEE, Role.STRING, Role.NUMBER, Role.DEFINES | Role.UPDATES)),
        np.bincount(target[is_data], minlength=size),
        np.bincount(source[is_data], minlength=size),
        np.bincount(target[kind == EdgeType.CALL], minlength=size),
        np.bincount(target[kind < EdgeType.DATA], minlength=size),
    ]
    return np.log1p(np.array(columns, np.float32).T)


def unit_features(outline: Outline, metrics: Metrics, edges: Ints) -> Floats:
    """Return log(1 + x) of each of `UNIT_FEATURES`, with a row for each unit."""
    _, target, kind = edges
    functions = np.zeros(len(outline.units))
    functions[outline.files] = np.append(outline.files[1:], len(functions)) - outline.files - 1
    callers = np.bincount(target[kind == EdgeType.CALL], minlength=len(outline.nodes))[outline.units]
    has_grammar = np.full(len(functions), bool(outline.syntax.language.grammar))
    columns = [*(metrics[name] for name in _UNIT_METRICS), functions, callers, has_grammar]
    return np.log1p(np.array(columns, np.float32).T)
