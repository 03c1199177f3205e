"""Lines, McCabe, nesting, parameters, Halstead and maintainability, for the file and for each function."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from radon.metrics import mi_compute

from codedefect.arrays import Floats, Ints, Mask, count_distinct, distinct
from codedefect.languages import Role
from codedefect.outline import Outline

Metrics = dict[str, NDArray[Any]]
"""One column for each metric, with a row for each unit: the file first, then its functions."""

FUNCTION_METRICS = ("parameters", "required_parameters")  # a file has none
_DECISIONS = Role.DECISION | Role.IF | Role.LOOP | Role.CATCH | Role.CASE


def decisions(outline: Outline) -> Ints:
    """How many ways each node adds to McCabe's number."""
    counts = outline.count(_DECISIONS)
    counts[list(outline.defaults)] -= 1
    return counts


def measure(outline: Outline) -> Metrics:
    nodes, tokens, lines = outline.nodes, outline.tokens, outline.lines
    size = len(outline.units)

    def total(units: Ints, amounts: Ints | Mask | None = None) -> Ints:
        sums = np.bincount(units, amounts, size).astype(np.int64)
        sums[0] = sums.sum()
        return sums

    def words(chosen: Mask) -> tuple[Ints, Ints]:
        units, used = nodes.unit[tokens.node[chosen]], tokens.word[chosen]
        different = count_distinct(units, used, size)
        different[0] = len(distinct(used))
        return different, total(units)

    line_unit = nodes.unit[lines.owner]
    code, comment = total(line_unit, lines.is_code), total(line_unit, lines.is_comment)
    blank = total(line_unit) - code - comment
    code[1:] = np.maximum(code[1:], 1)  # functions that share one line
    cyclomatic = 1 + total(nodes.unit, decisions(outline))
    nesting = np.zeros(size, np.int64)
    np.maximum.at(nesting, nodes.unit, nodes.nesting)
    nesting[0] = nesting.max()
    is_operator = ~tokens.is_operand & ((tokens.roles & Role.CLOSER) == 0)
    counts = halstead(*words(is_operator), *words(tokens.is_operand))
    return {
        "lines": code,
        "comment_lines": comment,
        "blank_lines": blank,
        "cyclomatic": cyclomatic,
        "nesting": nesting,
        **_parameters(outline),
        **counts,
        "maintainability": maintainability(counts["halstead_volume"], cyclomatic, code, comment),
    }


def _parameters(outline: Outline) -> Metrics:
    syntax = outline.syntax
    at = np.flatnonzero(syntax.having(Role.PARAMETER) & syntax.having(Role.PARAMETERS)[syntax.parent])
    units = outline.nodes.unit[outline.owner[at]]
    # An annotated `*args` has the role one level down.
    is_optional = syntax.having(Role.OPTIONAL)
    is_required = ~is_optional[at] & ~((syntax.size[at] > 1) & is_optional.take(at + 1, mode="clip"))
    counts = (np.bincount(chosen, minlength=len(outline.units)) for chosen in (units, units[is_required]))
    return dict(zip(FUNCTION_METRICS, counts, strict=True))


def halstead(distinct_operators: Ints, operators: Ints, distinct_operands: Ints, operands: Ints) -> Metrics:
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
    """Radon's index from 0 to 100. Its comment term is a sine, so the share of comments stops where that peaks."""
    percent = np.minimum(100 * comment / np.maximum(code, 1), 59)
    return np.array(list(map(mi_compute, volume.tolist(), cyclomatic.tolist(), code.tolist(), percent.tolist())))
