"""Findings that are no news: those in a baseline, or in the code as it was before a change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from codedefect.base.wording import amount
from codedefect.checks.matching import Identified, Key, key_of, match
from codedefect.records.scan import Finding
from codedefect.records.unit import Unit


class Entry(NamedTuple):
    """A function or file as it once was."""

    path: str
    name: str
    signature: str
    sketch: int
    values: dict[str, float]  # for each rule that it broke


def entries_of(findings: Iterable[Finding], units: Iterable[Unit] = ()) -> list[Entry]:
    """One for each of `units` in their order, then for any other with a finding."""
    entries = {key_of(unit): Entry(*key_of(unit), unit.sketch, {}) for unit in units}
    for finding in findings:
        key = key_of(finding.unit)
        entries.setdefault(key, Entry(*key, finding.unit.sketch, {})).values[finding.rule.id] = finding.value
    return list(entries.values())


@dataclass(frozen=True)
class EarlierFindings:
    earlier: Mapping[Key, Entry]  # by what each is called now

    @classmethod
    def matched_to(cls, units: Sequence[Identified], entries: Sequence[Entry]) -> "EarlierFindings":
        return cls({key: entries[number] for key, number in match(units, entries).items()})

    def new_or_worse(self, finding: Finding) -> Finding | None:
        """The finding if it is new, with the earlier value if it is clearly worse, and otherwise None."""
        entry = self.earlier.get(key_of(finding.unit))
        if entry is None or finding.rule.id not in entry.values:
            return finding
        before = entry.values[finding.rule.id]
        if not finding.rule.is_clearly_worse(finding.value, before):
            return None
        return replace(finding, message=f"{finding.message} It was {amount(before)}.")
