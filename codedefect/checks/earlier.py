"""Compare findings with earlier ones, from a baseline or from before a change, to tell which are new or worse."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from codedefect.base.wording import amount
from codedefect.checks.matching import Key, MatchableUnit, key_of, match
from codedefect.records.scan import Finding
from codedefect.records.unit import Unit


class EarlierUnit(NamedTuple):
    """An earlier version of a function or file, with its findings."""

    path: str
    name: str
    signature: str
    sketch: int  # a similarity hash of its code, for recognising it after a rename or move
    values: dict[str, float]  # by rule id, the measured value for each rule that it violated


def entries_of(findings: Iterable[Finding], units: Iterable[Unit] = ()) -> list[EarlierUnit]:
    """Return an entry for each function or file in `units`, in order, then for each other one with a finding."""
    entries = {key_of(unit): EarlierUnit(*key_of(unit), unit.sketch, {}) for unit in units}
    for finding in findings:
        key = key_of(finding.unit)
        entries.setdefault(key, EarlierUnit(*key, finding.unit.sketch, {})).values[finding.rule.id] = finding.value
    return list(entries.values())


@dataclass(frozen=True)
class EarlierFindings:
    """For each current function or file, the findings that it had before."""

    earlier: Mapping[Key, EarlierUnit]  # keyed by the unit's current path, name and signature

    @classmethod
    def matched_to(cls, units: Sequence[MatchableUnit], entries: Sequence[EarlierUnit]) -> "EarlierFindings":
        """Match the earlier `entries` to the current `units`, allowing for renames and moves."""
        return cls({key: entries[number] for key, number in match(units, entries).items()})

    def new_or_worse(self, finding: Finding) -> Finding | None:
        """Return the finding if it is new or clearly worse, and otherwise None.

        The message of a worse finding also gives the earlier value.
        """
        entry = self.earlier.get(key_of(finding.unit))
        if entry is None or finding.rule.id not in entry.values:
            return finding
        before = entry.values[finding.rule.id]
        if not finding.rule.is_clearly_worse(finding.value, before):
            return None
        return replace(finding, message=f"{finding.message} It was {amount(before)}.")
