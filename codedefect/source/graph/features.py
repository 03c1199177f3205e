"""Static features (equation 3): what a node is, what it holds, and the metrics of its function and file."""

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
    """The node's most specific role, which means the same in every language; 0 for the file."""
    kinds: Ints = np.frexp(outline.nodes.roles & Role.NODE)[1]
    return kinds


def node_features(outline: Outline, lines: Ints, edges: Ints) -> Floats:
    nodes, tokens, syntax = outline.nodes, outline.tokens, outline.syntax
    size = len(nodes)
    source, target, kind = edges
    head = outline.units[nodes.unit]
    is_data = kind == EdgeType.DATA
    comments = np.flatnonzero(outline.lines.is_comment)
    code = np.flatnonzero(outline.lines.is_code)
    last_of_file = code.searchsorted(np.append(outline.lines.starts[1:], len(outline.lines.owner))) - 1
    file = outline.file_of[outline.lines.owner[comments]]
    # A comment is about the code that follows it, or else about its file's last.
    explained = code[np.minimum(code.searchsorted(comments), last_of_file[file])]
    explained = explained[outline.file_of[outline.lines.owner[explained]] == file]
    columns = [
        lines,
        np.bincount(outline.lines.owner[explained], minlength=size),
        nodes.last_line - nodes.first_line,
        nodes.nesting,
        nodes.first_line - nodes.first_line[head],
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
    _, target, kind = edges
    functions = np.zeros(len(outline.units))
    functions[outline.files] = np.append(outline.files[1:], len(functions)) - outline.files - 1
    callers = np.bincount(target[kind == EdgeType.CALL], minlength=len(outline.nodes))[outline.units]
    has_grammar = np.full(len(functions), bool(outline.syntax.language.grammar))
    columns = [*(metrics[name] for name in _UNIT_METRICS), functions, callers, has_grammar]
    return np.log1p(np.array(columns, np.float32).T)
