"""Explain a risk score in short phrases, each a fact that can be checked in the source or with `git log`.

A signal that raises a risk is left out if its numbers are too ordinary to tell a reader anything.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from codedefect.base.wording import counted
from codedefect.records.unit import SIGNALS, Signal

if TYPE_CHECKING:
    from codedefect.records.unit_table import UnitTable

MIN_FACTOR = 1.1
"""A signal is listed as a reason only if it multiplies the expected fixes by more than this."""
NO_REASON = "no single cause stands out"
UNUSUAL_BRANCHES = 6
"""So many make one statement worth naming."""
_BRANCHY_FUNCTION, _LONG_FUNCTION, _BRANCHY_FILE, _LONG_FILE = 10, 80, 50, 400
_MANY_CHANGES, _MANY_FIXES = 4, 3  # the latter to its file or folder
_OF_FILE, _OF_FOLDER = " to its file", " in its folder"
_Row = Mapping[str, Any]


def reasons_for(factors: Sequence[float], row: _Row, file: UnitTable) -> list[str]:
    """Return a phrase for each signal that raises a unit's risk, strongest first.

    `factors` says how much each of `SIGNALS` multiplies the expected fixes, and `row` is the unit's row in `file`.
    One fact about its file or folder is given, if it has none of its own.
    """
    strongest_first = sorted(zip(factors, SIGNALS, strict=True), reverse=True)
    raising = (signal for factor, signal in strongest_first if factor > _least_factor(signal, row))
    facts = [fact for signal in raising if (fact := signal_fact(signal, row, file))]
    own = [fact for fact in facts if _OF_FILE not in fact and _OF_FOLDER not in fact]
    return own or facts[:1] or [NO_REASON]


def _least_factor(signal: Signal, row: _Row) -> float:
    """Recent fixes also count as changes, so their own factor understates them."""
    return 1 if signal == "fixes" and row["aimed_fixes_last_year"] else MIN_FACTOR


def signal_fact(signal: Signal, row: _Row, file: UnitTable) -> str:
    """Return the phrase for one signal, such as "3 fixes in the past year", or "" if there is nothing to report."""
    if signal == "code":
        branches = row["unusual_branches"]
        return f"{branches} branches in one statement at line {row['unusual_line']}" if branches else ""
    if signal == "complexity":
        return _size(row, file)
    if not file.head:
        return ""
    if signal == "surroundings":
        fixes = file.head.in_folder["fixes_last_year"] * ("/" in file.path)
        return f"{fixes:,} fixes{_OF_FOLDER} in the past year" * (fixes >= _MANY_FIXES)
    if signal == "fixes" and file.head.lacks_fixes:
        changes = signal_fact("changes", row, file)
        return changes and f"{changes} that may hide fixes"
    if signal == "changes":
        changes = row["changes_last_year"]
        are_fixes = row["aimed_fixes_last_year"] and changes <= row["fixes_last_year"] + 1  # which are told instead
        is_told = row["small_changes_last_year"] >= _MANY_CHANGES and not are_fixes  # large ones are mostly chores
        return f"{changes:,} changes in the past year" if is_told else ""
    return _fixes(row, "", 1) or _fixes(file.rows[0], _OF_FILE, _MANY_FIXES)


def _size(row: _Row, file: UnitTable) -> str:
    branchy, long = (_BRANCHY_FILE, _LONG_FILE) if row["is_file"] else (_BRANCHY_FUNCTION, _LONG_FUNCTION)
    lines = f"{counted(row['lines'], 'line')} of code"
    if "cyclomatic" not in file.text.unknown and (branches := row["cyclomatic"] - 1) >= branchy:
        return f"{counted(branches, 'branch')} in {lines}"
    return lines if row["lines"] >= long else ""


def _fixes(row: _Row, where: str, least: int) -> str:
    """Count the fixes aimed at a unit in the past year if there are at `least` so many, or else those of 3 years."""
    for name, fewest, period in ("fixes_last_year", least, "the past year"), ("fixes", 2 * least, "3 years"):
        if (count := row[f"aimed_{name}"]) >= fewest:
            return f"{'at least ' * bool(count < row[name])}{counted(count, 'fix')}{where} in {period}"
    return ""
