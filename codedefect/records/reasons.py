"""The signals that raise a risk, strongest first, each as a fact to check in the source or with `git log`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from codedefect.base.wording import counted
from codedefect.records.unit import SIGNALS, Signal

if TYPE_CHECKING:
    from codedefect.records.unit_table import UnitTable

MIN_FACTOR = 1.1
"""A signal that multiplies the expected fixes by less is no reason."""
_Counts = Mapping[str, int] | None


def reasons_for(factors: Sequence[float], metrics: Mapping[str, float], own: _Counts, file: "UnitTable") -> list[str]:
    """`factors` say by how much each of SIGNALS multiplies the expected fixes."""
    raising = sorted((pair for pair in zip(factors, SIGNALS, strict=True) if pair[0] >= MIN_FACTOR), reverse=True)
    facts = (signal_fact(signal, metrics, own, file) for _, signal in raising)
    return list(filter(None, facts)) or ["nothing out of the ordinary"]


def signal_fact(signal: Signal, metrics: Mapping[str, float], own: _Counts, file: "UnitTable") -> str:
    """Empty if there is none to tell."""
    if signal == "code":
        return "fix-prone statements"
    if signal == "complexity":
        lines, branches = counted(metrics["lines"], "line"), metrics["cyclomatic"] - 1
        return f"{counted(branches, 'branch')} in {lines}" if branches else lines
    if not (own and file.head):
        return ""
    if signal == "surroundings":
        folder = file.head.in_folder
        return _count("fixes", folder, " in its folder") or _count("changes", folder, " in its folder")
    return _count(signal, own, "") or _count(signal, file.rows[0], " to its file")


def _count(name: str, history: Mapping[str, int], where: str) -> str:
    for count, period in (history[f"{name}_last_year"], "the past year"), (history[name], "3 years"):
        if count:
            return f"{counted(count, 'fix' if name == 'fixes' else 'change')}{where} in {period}"
    return ""
