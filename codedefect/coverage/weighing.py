"""Weigh the statements that no test runs by the fixes that are expected on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.coverage.lines import NOT_RUN, RUN, UNKNOWN
from codedefect.records.coverage import MeasuredLines
from codedefect.records.scan import ScoredFile
from codedefect.records.unit_table import BLOCK, StackedTables


def with_coverage(files: Sequence[ScoredFile], file_states: Sequence[Ints]) -> Iterator[ScoredFile]:
    """Yield the files with their measured lines, and with each unit's uncovered lines and untested fixes.

    Lines, blocks and units are numbered through all the files, since numpy is slow on thousands of small arrays.
    """
    if not files:
        return
    tables, states = [file.units for file in files], np.concatenate(file_states)
    rows = StackedTables(tables).rows.copy()
    density = np.frombuffer(b"".join(table.blocks.tobytes() for table in tables), BLOCK)["density"]
    first_line, first_unit, first_block = (
        np.cumsum([0, *map(len, parts)]) for parts in (file_states, tables, [table.blocks for table in tables])
    )
    code_lines = [file.code_lines for file in files]
    file_of_code = np.arange(len(files)).repeat([each.shape[1] for each in code_lines])
    code, blocks = np.concatenate(code_lines, axis=1) + np.array([first_line, first_block])[:, file_of_code]
    is_in_file = code < first_line[file_of_code + 1]  # false if the file has changed since it was scored
    code, blocks = code[is_in_file], blocks[is_in_file]

    unit = np.empty(len(states), np.intp)
    file_of_unit = np.arange(len(files)).repeat(np.diff(first_unit))
    starts, stops = (first_line[file_of_unit] + each for each in (rows["start_line"], rows["end_line"] + 1))
    starts[first_unit[:-1]], stops[first_unit[:-1]] = first_line[:-1], first_line[1:]
    for number, (start, stop) in enumerate(zip(starts.tolist(), stops.tolist(), strict=True)):
        unit[start:stop] = number
    unit[code] = np.arange(len(rows)).repeat(rows["blocks_to"] - rows["blocks_from"])[blocks]

    is_untested = _statement_states(states[code], blocks) == NOT_RUN
    for name, sums in {
        "untested_fixes": np.bincount(unit[code], density[blocks] * is_untested, len(rows)),
        "uncovered_lines": np.bincount(unit[states == NOT_RUN], minlength=len(rows)),
    }.items():
        sums[first_unit[:-1]] = np.add.reduceat(sums, first_unit[:-1])
        rows[name] = sums
    rows["untested_fixes"] = np.minimum(rows["untested_fixes"].round(9), rows["expected_fixes"])

    spans = zip(files, file_states, first_line.tolist(), pairwise(first_unit.tolist()), strict=False)
    for file, own, line, (start, stop) in spans:
        (numbers,) = own.nonzero()
        measured = MeasuredLines(numbers, own[numbers] == RUN, unit[numbers + line] - start)
        yield file._replace(units=replace(file.units, rows=rows[start:stop], measured=measured))


def statements_run(file: ScoredFile) -> dict[int, bool]:
    """Return, for the lines whose statement is measured, whether a test runs that."""
    if not (measured := file.units.measured):
        return {}
    code, blocks = file.code_lines
    states = np.zeros(max(code.max(initial=0), measured.numbers.max(initial=0)) + 1, np.int8)
    states[measured.numbers] = np.where(measured.is_run, RUN, NOT_RUN)
    filled = _statement_states(states[code], blocks)
    is_known = filled != UNKNOWN
    return dict(zip(code[is_known].tolist(), (filled[is_known] == RUN).tolist(), strict=True))


def _statement_states(states: Ints, blocks: Ints) -> Ints:
    """Give each unlisted line the state of its statement's nearest listed line above it, or else below it.

    Most tools list only one line of a statement that has several.
    """
    order = blocks.argsort(kind="stable")
    filled = states.copy()
    for lines in order, order[::-1]:
        known, statement = filled[lines], blocks[lines]
        nearest = np.maximum.accumulate(np.arange(len(lines)) * (known != UNKNOWN))
        filled[lines] = np.where(statement[nearest] == statement, known[nearest], known)
    return filled
