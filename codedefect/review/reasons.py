"""Word the reasons for a verdict and for a spot. Each is a fact that can be checked in the diff or with `git log`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import expm1
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.wording import counted
from codedefect.history.index import HistoryIndex
from codedefect.records.metrics import HISTORY_METRICS
from codedefect.review.line_features import LINE_FEATURES, AddedCode
from codedefect.source.graph import TEST_LINE
from codedefect.source.languages import Role

_MAX_HASHES, _MAX_REASONS = 3, 3
_BRACKETS, _MAX_BRACKETS = "closing brackets", 3
_CLASS = "type declaration"
_NEAR = 3  # lines
_ALIKE = 0.6  # a line that is this like a removed one was edited, and is not new
_MANY_FIXES, _MANY_CHANGES, _MANY_CALLS, _DEEP = 2, 4, 3, 4
_KIND, _FEEDS_OLD = LINE_FEATURES.index("kind"), LINE_FEATURES.index("feeds_old")
_DESCRIBING = {
    name: LINE_FEATURES.index(name)
    for name in (
        *("like_removed", "conjunctions", "line_calls", "comparisons", "assignments", "nesting", "span", "length"),
        *("opens", "closes", "is_item", "into_statement"),
    )
}
_STATEMENTS = {
    Role.IF: "condition",
    Role.ELSE: "branch",
    Role.LOOP: "loop",
    Role.SWITCH: "switch",
    Role.CASE: "case",
    Role.TRY: "try block",
    Role.CATCH: "error handler",
    Role.THROW: "error path",
    Role.RETURN: "return value",
    Role.FUNCTION: "signature",
    Role.CLASS: _CLASS,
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
    history = list(islice(_history_reasons(code, part, index), 1)) if index else []
    return [*_code_reasons(code, part, densest)][: _MAX_REASONS - len(history)] + history


def _code_reasons(code: AddedCode, part: slice, densest: int) -> Iterator[str]:
    row: list[float] = code.table[densest].tolist()
    line = {name: expm1(row[column]) for name, column in _DESCRIBING.items()}
    kind = _kind_of_line(line, _STATEMENT_OF_KIND.get(int(row[_KIND])))
    if kind == _BRACKETS:
        yield kind
        return
    what = f"{'edited' if line['like_removed'] >= _ALIKE else 'new'} {kind}"
    parts, calls, depth = round(line["conjunctions"]) + 1, round(line["line_calls"]), round(line["nesting"])
    if parts > 1 and kind in ("condition", "loop"):
        yield f"{what} with {parts} parts"
    else:
        yield (
            f"{what}, with {calls} calls"
            if calls >= _MANY_CALLS and kind not in ("signature", "call", _CLASS)
            else what
        )
    # A parameter sets no value, nor does that of a lambda within a call.
    sets_none = kind in ("signature", _CLASS) or (kind == "call" and not line["into_statement"])
    if not sets_none and (users := round(expm1(code.table[part, _FEEDS_OLD].max()))):
        yield f"sets a value for {counted(users, 'unchanged statement')}"
    if depth >= _DEEP:
        yield f"nested {depth} deep"


def _kind_of_line(line: Mapping[str, float], statement: str | None) -> str:
    """Return what a line is, such as "condition" or "part of the loop", given its features and its statement's kind."""
    if statement == "signature" and not (line["span"] and line["opens"] and not line["into_statement"]):
        statement = None  # a parameter, or the body of a callback
    if statement == _CLASS and line["into_statement"]:
        statement = None  # a member that is no statement
    if line["closes"] and round(line["length"]) <= _MAX_BRACKETS:
        return _BRACKETS
    if not line["into_statement"]:
        return statement or next((name for name, feature in _PLAIN_STATEMENTS.items() if line[feature]), "code")
    if line["comparisons"]:
        return "comparison"
    if statement:
        return f"part of the {statement}"
    return "argument or item" if line["is_item"] else "call" if line["line_calls"] else "code"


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
