"""Explain a risk score in short phrases, each a fact that can be checked in the source or with `git log`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from codedefect.base.wording import counted
from codedefect.records.unit import SIGNALS, Signal

if TYPE_CHECKING:
    from codedefect.records.unit_table import UnitTable

MIN_FACTOR = 1.1
"""A signal is listed as a reason only if it multiplies the expected fixes by at least this much."""
_Counts = Mapping[str, int] | None


def reasons_for(factors: Sequence[float], metrics: Mapping[str, float], own: _Counts, file: UnitTable) -> list[str]:
    """Return a phrase for each signal that raises a unit's risk, strongest first.

    `factors` says how much each of `SIGNALS` multiplies the expected fixes. `own` holds the unit's history counts, or
    None without history.
    """
    raising = sorted((pair for pair in zip(factors, SIGNALS, strict=True) if pair[0] >= MIN_FACTOR), reverse=True)
    facts = (signal_fact(signal, metrics, own, file) for _, signal in raising)
    return list(filter(None, facts)) or ["nothing out of the ordinary"]


def signal_fact(signal: Signal, metrics: Mapping[str, float], own: _Counts, file: UnitTable) -> str:
    """Return the phrase for one signal, such as "3 fixes in the past year", or "" if there is nothing to report."""
    if signal == "code":
        return "fix-prone statements"
    if signal == "complexity":
        lines, branches = counted(metrics["lines"], "line"), metrics.get("cyclomatic", 1) - 1
        return f"{counted(branches, 'branch')} in {lines}" if branches else lines
    if not (own and file.head):
        return ""
    if signal == "surroundings":
        folder = file.head.in_folder
        return _count_phrase("fixes", folder, " in its folder") or _count_phrase("changes", folder, " in its folder")
    if signal == "fixes" and file.head.lacks_fixes:
        changes = signal_fact("changes", metrics, own, file)
        return changes and f"{changes} that may hide fixes"
    return _count_phrase(signal, own, "") or _count_phrase(signal, file.rows[0], " to its file")


def _count_phrase(name: str, history: Mapping[str, int], where: str) -> str:
    """Describe the fixes or changes of the past year, or failing that of 3 years. Return "" if there are none."""
    for count, period in (history[f"{name}_last_year"], "the past year"), (history[name], "3 years"):
        if count:
            return f"{counted(count, 'fix' if name == 'fixes' else 'change')}{where} in {period}"
    return ""
