"""Word the reasons for a verdict and for a spot. Each is a fact that can be checked in the diff or with `git log`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Floats, Ints
from codedefect.base.wording import counted
from codedefect.history.index import HistoryIndex
from codedefect.records.metrics import HISTORY_METRICS
from codedefect.review.line_features import LINE_FEATURES, AddedCode
from codedefect.source.graph import TEST_LINE
from codedefect.source.languages import Role

_MAX_HASHES, _MAX_REASONS = 3, 3
_BRACKETS, _MAX_BRACKETS = "closing brackets", 3
_NEAR = 3  # lines
_ALIKE = 0.6  # a line that is this like a removed one was edited, and is not new
_MANY_FIXES, _MANY_CHANGES, _MANY_CALLS, _DEEP = 2, 4, 3, 4
_COLUMN = {name: column for column, name in enumerate(LINE_FEATURES)}
_STATEMENTS = {
    Role.IF: "condition",
    Role.ELSE: "branch",
    Role.LOOP: "loop",
    Role.SWITCH: "switch",
    Role.CASE: "case",
    Role.CATCH: "error handler",
    Role.THROW: "error path",
    Role.RETURN: "return value",
    Role.FUNCTION: "signature",
}
# What to call any other statement: the first of these whose feature its line has.
_PLAIN_STATEMENTS = {"comparison": "comparisons", "assignment": "assignments", "call": "line_calls"}
_STATEMENT_OF_KIND = {role.bit_length(): name for role, name in _STATEMENTS.items()}


class FileFacts(NamedTuple):
    """One file's part in the reasons for a verdict."""

    lines: int
    has_inline_tests: bool  # the change edits a test within this file
    fixes: list[int]  # the indices of those that touched the lines which the change replaces


def file_facts(code: AddedCode, index: HistoryIndex | None) -> FileFacts:
    owners = code.features.code.graph.line_owner.take(code.file.diff.written_lines, mode="clip")
    fixes = _fixes_to(code, code.lines, index) if index else []
    return FileFacts(len(code.lines), bool((owners == TEST_LINE).any()), fixes)


def verdict_reasons(files: Sequence[FileFacts], has_tests: bool, index: HistoryIndex | None) -> list[str]:
    """Return the reasons for a change's risk, its size first. `index` is the history before the change."""
    lines = counted(sum(file.lines for file in files), "line")
    reasons = [f"adds or edits {lines} of code in {counted(len(files), 'file')}"]
    if not has_tests and not any(file.has_inline_tests for file in files):
        reasons.append("changes no test code")
    if index and (fixes := [fix for file in files for fix in file.fixes]):
        reasons.append(f"rewrites lines that {_fixes_phrase(fixes, index)}")
    return reasons


def spot_reasons(code: AddedCode, part: slice, densest: int, index: HistoryIndex | None) -> list[str]:
    """Return what is known against some of a file's added lines, of which the one at `densest` matters most."""
    history = list(_history_reasons(code, part, index))[:1] if index else []
    return [*_code_reasons(code, part, densest)][: _MAX_REASONS - len(history)] + history


def _code_reasons(code: AddedCode, part: slice, densest: int) -> Iterator[str]:
    def counts(name: str) -> Ints:
        return np.rint(np.expm1(code.table[part, _COLUMN[name]])).astype(np.intp)

    row = code.table[densest]
    statement = _kind_of_line(row)
    what = f"{'edited' if np.expm1(row[_COLUMN['like_removed']]) >= _ALIKE else 'new'} {statement}"
    parts = int(counts("conjunctions")[densest - part.start]) + 1
    calls = int(counts("line_calls")[densest - part.start]) if statement not in ("signature", "call") else 0
    if statement == _BRACKETS:
        yield statement
        return
    if parts > 1 and statement in ("condition", "loop"):
        yield f"{what} with {parts} parts"
    else:
        yield f"{what}, with {calls} calls" if calls >= _MANY_CALLS else what
    if users := int(counts("feeds_old").max()) if statement != "signature" else 0:
        yield f"sets a value for {counted(users, 'unchanged statement')}"
    if (depth := int(counts("nesting")[densest - part.start])) >= _DEEP:
        yield f"nested {depth} deep"


def _kind_of_line(row: Floats) -> str:
    """Return what a line is, such as "condition" or "part of a loop", given its row of `LINE_FEATURES`."""

    def has(name: str) -> bool:
        return bool(row[_COLUMN[name]])

    statement = _STATEMENT_OF_KIND.get(int(row[_COLUMN["kind"]]))
    if statement == "signature" and not (has("span") and has("opens") and not has("into_statement")):
        statement = None  # a parameter, or the body of a callback
    if has("closes") and np.expm1(row[_COLUMN["length"]]) < _MAX_BRACKETS + 0.5:
        return _BRACKETS
    if not has("into_statement"):
        return statement or next((name for name, feature in _PLAIN_STATEMENTS.items() if has(feature)), "code")
    if has("comparisons") or not (statement or has("is_item")):
        return "comparison" if has("comparisons") else "call" if has("line_calls") else "code"
    return f"part of the {statement}" if statement else "argument or item"


def _history_reasons(code: AddedCode, part: slice, index: HistoryIndex) -> Iterator[str]:
    """Yield facts about the lines' past, the most specific first."""
    lines, unit, counts = code.lines[part], int(code.units[part.start]), code.features.history.counts
    if fixes := _fixes_to(code, lines, index):
        yield f"rewrites lines that {_fixes_phrase(fixes, index)}"
    if fixes := _fixes_to(code, np.arange(lines[0] - _NEAR, lines[-1] + _NEAR + 1), index):
        yield f"next to lines that {_fixes_phrase(fixes, index)}"
    assert counts is not None
    for row, place in [(unit, "function")] * bool(unit) + [(0, "file")]:
        past = dict(zip(HISTORY_METRICS, counts[:, row].tolist(), strict=False))
        if past["fixes_last_year"] >= (1 if row else _MANY_FIXES):
            yield f"its {place} had {counted(past['fixes_last_year'], 'fix')} in the past year"
        elif row and past["changes_last_year"] >= _MANY_CHANGES:
            yield f"its {place} had {past['changes_last_year']} changes in the past year"


def _fixes_to(code: AddedCode, lines: Ints, index: HistoryIndex) -> list[int]:
    """Return the indices of the fixes that touched these lines, or those that they replace."""
    if not (history := code.features.line_history):
        return []
    is_chosen = np.zeros(len(code.features.code.graph.line_owner), bool)
    is_chosen.put(lines, True, mode="clip")
    fixes: list[int] = history.change[index.timeline.is_fix[history.change] & is_chosen[history.line]].tolist()
    return fixes


def _fixes_phrase(fixes: Sequence[int], index: HistoryIndex) -> str:
    """Return a phrase such as "2 fixes touched (1a2b3c4, 5d6e7f8)", with the newest first."""
    changes = sorted((index.changes[fix] for fix in set(fixes)), key=lambda fix: (-fix.time, fix.commit))
    hashes = [change.commit[:10] for change in changes[:_MAX_HASHES]] + ["…"] * (len(changes) > _MAX_HASHES)
    return f"{counted(len(changes), 'fix')} touched ({', '.join(hashes)})"
