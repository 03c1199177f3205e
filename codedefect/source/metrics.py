"""Compute static metrics for a file and each of its functions.

They are line counts, cyclomatic and cognitive complexity, nesting, parameters, Halstead's measures and the
maintainability index.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from radon.metrics import mi_compute

from codedefect.base.arrays import Floats, Ints, Mask, count_distinct
from codedefect.records.metrics import FUNCTION_METRICS
from codedefect.source.languages import Role
from codedefect.source.outline import Outline
from codedefect.source.syntax import Syntax

Metrics = dict[str, NDArray[Any]]
"""One column for each metric, with a row for each unit: the file first, then its functions."""

_BREAKS_FLOW = Role.IF | Role.LOOP | Role.SWITCH | Role.CATCH | Role.TERNARY


def decisions(outline: Outline) -> Ints:
    """Return how much each node adds to McCabe's cyclomatic complexity. A default case adds nothing."""
    counts = outline.count(Role.DECISION)
    counts[list(outline.defaults)] -= 1
    return counts


def unit_sums(outline: Outline, units: Ints, amounts: Ints | Mask | None = None) -> Ints:
    """Sum `amounts` by unit, or count the entries of `units` if it is None. A file's sum includes its functions'."""
    sums = np.bincount(units, amounts, len(outline.units)).astype(np.int64)
    sums[outline.files] = np.add.reduceat(sums, outline.files)
    return sums


def measure(outline: Outline) -> Metrics:
    """Return the metrics of each unit, that is, of each file and function in the outline."""
    nodes, tokens, lines = outline.nodes, outline.tokens, outline.lines
    size, files = len(outline.units), outline.files
    total = partial(unit_sums, outline)
    file_of = files.searchsorted(np.arange(size), "right") - 1

    def count_tokens(chosen: Mask) -> tuple[Ints, Ints]:
        """Return the number of distinct tokens, and of all tokens, among the chosen ones in each unit."""
        units, used = token_unit[chosen], tokens.word[chosen]
        different = count_distinct(units, used, size)
        different[files] = count_distinct(file_of[units], used, len(files))
        return different, total(units)

    line_unit = nodes.unit[lines.owner]
    code, comment = total(line_unit, lines.is_code), total(line_unit, lines.is_comment)
    blank = total(line_unit, ~lines.is_test) - code - comment
    token_unit = nodes.unit[tokens.node]
    # A line that several functions share counts for each of them, but only once for the file.
    on_shared_line = token_unit != line_unit[tokens.line]
    file_code_lines = code[files]
    code = np.maximum(code + count_distinct(token_unit[on_shared_line], tokens.line[on_shared_line], size), 1)
    code[files] = file_code_lines
    cyclomatic = 1 + total(nodes.unit, decisions(outline))
    nesting = np.zeros(size, np.int64)
    np.maximum.at(nesting, nodes.unit, nodes.nesting)
    nesting[files] = np.maximum.reduceat(nesting, files)
    is_operator = ~tokens.is_operand & ((tokens.roles & Role.CLOSING_BRACKET) == 0)
    counts = halstead(*count_tokens(is_operator), *count_tokens(tokens.is_operand))
    return {
        "lines": code,
        "comment_lines": comment,
        "blank_lines": blank,
        "cyclomatic": cyclomatic,
        "cognitive": total(nodes.unit, _cognitive(outline)),
        "nesting": nesting,
        **_parameters(outline),
        **counts,
        "maintainability": maintainability(counts["halstead_volume"], cyclomatic, code, comment),
    }


def _parameters(outline: Outline) -> Metrics:
    """Return the number of parameters, and of required parameters, of each unit."""
    syntax, lists = outline.syntax, outline.parameter_lists
    # Maps each parameter list, and then each parameter, to its unit. Other syntax nodes map to 0.
    unit_of = np.zeros(len(syntax.kind), np.intp)
    unit_of[lists] = np.arange(len(lists))
    unit_of[0] = 0
    further, further_units = outline.further_parameter_lists
    unit_of[further] = further_units
    empty = syntax.language.no_parameters
    for at in lists[syntax.end[lists] - syntax.start[lists] == len(empty)].tolist():
        unit_of[at] *= not syntax.source.startswith(empty, syntax.start[at])
    at = np.flatnonzero(syntax.has_role(Role.PARAMETER) & ~syntax.has_role(Role.COMMENT))
    unit_of[at] = units = np.maximum(unit_of[at], unit_of[syntax.parent[at]])
    is_optional = syntax.has_role(Role.OPTIONAL)
    is_followed_by_default = (is_optional & (syntax.size == 1)).take(at + syntax.size[at], mode="clip")
    is_optional[syntax.parent[is_optional]] = True
    is_optional[at] |= is_followed_by_default
    # One declaration can hold several parameters, as Go's `a, b int` does.
    more = unit_of[syntax.parent[syntax.has_role(Role.EXTRA_PARAMETER)]]
    counts = (np.bincount(np.append(chosen, more), minlength=len(lists)) for chosen in (units, units[~is_optional[at]]))
    return {name: count * (lists > 0) for name, count in zip(FUNCTION_METRICS, counts, strict=True)}


def _cognitive(outline: Outline) -> Ints:
    """Return what each node adds to cognitive complexity (Campbell, 2018). Recursion is not counted."""
    syntax, nodes = outline.syntax, outline.nodes
    at = np.flatnonzero(syntax.has_role(_BREAKS_FLOW | Role.LAMBDA | Role.ELSE | Role.GUARD | Role.GOTO))
    roles = syntax.roles[at]
    is_else_if = roles & (Role.IF | Role.ELSE) == Role.IF | Role.ELSE
    spans = at[(roles & (_BREAKS_FLOW | Role.LAMBDA) != 0) & ~is_else_if]
    ends = np.sort(spans + syntax.size[spans])

    def depth(places: Ints) -> Ints:
        """Return how many nesting structures enclose each of these syntax nodes."""
        enclosing: Ints = spans.searchsorted(places) - ends.searchsorted(places, "right")
        return enclosing

    owner = outline.owner[at]
    nesting = depth(at) - depth(nodes.at[outline.units])[nodes.unit[owner]]
    # An else, a guard or a goto costs one point. Other breaks in the flow cost one plus their nesting depth.
    is_flat = (roles & (Role.ELSE | Role.GUARD | Role.GOTO) != 0) & ((roles & Role.ELSE == 0) | (nodes.at[owner] == at))
    points = is_flat + ((roles & _BREAKS_FLOW != 0) & ~is_else_if) * (1 + nesting)

    # Each run of the same logical operator, and each break or continue with a label, costs one point.
    labelled = [node for node in outline.names.own if nodes.roles[node] & (Role.BREAK | Role.CONTINUE)]
    single = np.append(outline.owner[_logical_runs(syntax)], np.array(labelled, int))
    return np.bincount(owner, points, len(nodes)).astype(np.int64) + np.bincount(single, minlength=len(nodes))


def _logical_runs(syntax: Syntax) -> Ints:
    """Return the first operator of each run of like logical operators, reading a condition from left to right.

    A condition extends through parentheses, but not through a negation or a call.
    """
    operators = np.flatnonzero(syntax.has_role(Role.LOGICAL))
    if len(operators) < 2:
        return operators
    is_part = np.zeros(len(syntax.kind), bool)
    is_part[syntax.parent[operators]] = True
    top: dict[int, int] = {}  # the whole condition that each part belongs to
    for part in np.flatnonzero(is_part).tolist():
        inner, outer = part, int(syntax.parent[part])
        while syntax.size[outer] == syntax.size[inner] + 3 and syntax.source[syntax.start[outer]] == ord("("):
            inner, outer = outer, int(syntax.parent[outer])
        top[part] = top.get(outer, part)
    condition = np.array([top[part] for part in syntax.parent[operators].tolist()])
    order = condition.argsort(kind="stable")
    key = condition[order] << 16 | syntax.kind[operators[order]]
    firsts: Ints = operators[order][np.diff(key, prepend=-1) != 0]
    return firsts


def halstead(distinct_operators: Ints, operators: Ints, distinct_operands: Ints, operands: Ints) -> Metrics:
    """Return Halstead's measures, given the distinct and total counts of operators and operands."""

    def bits(count: Ints) -> Floats:
        return np.log2(np.maximum(count, 1))

    vocabulary, length = distinct_operators + distinct_operands, operators + operands
    estimated_length = distinct_operators * bits(distinct_operators) + distinct_operands * bits(distinct_operands)
    volume = length * bits(vocabulary)
    difficulty = distinct_operators / 2 * operands / np.maximum(distinct_operands, 1)
    return {
        "halstead_distinct_operators": distinct_operators,
        "halstead_distinct_operands": distinct_operands,
        "halstead_operators": operators,
        "halstead_operands": operands,
        "halstead_vocabulary": vocabulary,
        "halstead_length": length,
        "halstead_estimated_length": estimated_length,
        "halstead_volume": volume,
        "halstead_difficulty": difficulty,
        "halstead_effort": difficulty * volume,
        "halstead_time": difficulty * volume / 18,
        "halstead_bugs": volume / 3000,
    }


def maintainability(volume: Floats, cyclomatic: Ints, code: Ints, comment: Ints) -> Floats:
    """Return Radon's maintainability index, from 0 to 100.

    Its term for comments is a sine, so the percentage of comments is capped where that term peaks.
    """
    percent = np.minimum(100 * comment / np.maximum(code, 1), 59)
    return np.array(
        list(map(mi_compute, volume.tolist(), cyclomatic.tolist(), code.tolist(), percent.tolist(), strict=True))
    )
