"""Decide how much of each finding in a change is old, from the change's parents, their history and the baseline."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from codedefect.base.errors import MissingVersion, RunError
from codedefect.base.wording import amount
from codedefect.checks.allowances import Allowance, Allowances, FindingKey, covers, finding_key
from codedefect.checks.baseline import Baseline
from codedefect.checks.matching import UnitVersion, key_of
from codedefect.pipelines.accepting import accepted_by
from codedefect.pipelines.comparing import ParentComparison, entries_at
from codedefect.pipelines.growth import allowance_over_time
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Finding
from codedefect.workspace.revisions import Revision, commit_revision


class Gate:
    """Answers, for the findings in the files of one change, what the change is and is not to blame for."""

    def __init__(
        self,
        opened: OpenProject,
        revision: Revision,
        baseline: Baseline | None,
        now: Sequence[UnitVersion],
        parents: Sequence[ParentComparison],
    ) -> None:
        self.opened = opened
        self.baseline = baseline
        self.parents = [_ParentSide(opened, compared) for compared in parents]
        paths = {unit.path for unit in now}
        self.accepted = accepted_by(opened, self.baseline, revision, now, paths) if self.baseline else {}

    def inherited(self, findings: Iterable[Finding]) -> Allowances:
        """Return the allowances that the findings have from the code before the change."""
        return {finding_key(finding): found for finding in findings if (found := self._inherited(finding))}

    def accepted_by_the_change(self, findings: Iterable[Finding]) -> Allowances:
        """Return the allowances from baseline entries that the change itself writes.

        An older entry excuses nothing here, so a function that was cleaned up cannot grow back.
        """
        accepted = {finding_key(finding): self.accepted.get(finding_key(finding)) for finding in findings}
        return {key: found for key, found in accepted.items() if found and self._is_renewed(found.origin, key[1])}

    def lost_by_the_baseline(self, findings: Iterable[Finding]) -> list[Finding]:
        """Return the blocking findings that a full scan would report after the change, but did not before it."""
        return [
            finding
            for finding in findings
            if self.baseline and finding.rule.is_about_code and finding.rule.blocks
            if finding.rule.id not in finding.unit.ignored_rules
            if not covers(self.accepted.get(finding_key(finding)), finding.rule, finding.value)
            and self._passed_before(finding)
        ]

    def has_old_entry(self, finding: Finding) -> bool:
        """Return whether a blocking finding has an entry that a plain `codedefect baseline` would leave as it is."""
        entry = found.origin if (found := self.accepted.get(finding_key(finding))) else None
        current = key_of(finding.unit), finding.unit.sketch, finding.value
        return finding.rule.blocks and bool(
            entry and (key_of(entry), entry.sketch, entry.values[finding.baseline_name]) == current
        )

    def _inherited(self, finding: Finding) -> Allowance | None:
        """Return the most lenient parent's allowance, or less if the unit has already used up part of the margin."""
        rule, key = finding.rule, finding_key(finding)
        offers = [(found, side) for side in self.parents if (found := side.allowances.get(key))]
        if not offers:
            return None
        allowance, side = max(offers, key=lambda offer: rule.excess(offer[0].value))
        has_grown = rule.is_about_code and rule.is_worse(finding.value, allowance.value)
        if not (has_grown and covers(allowance, rule, finding.value)):
            return allowance
        accepted = self.accepted.get(key)
        if accepted and self.lost_by_the_baseline([finding]):
            note = f"It was {amount(allowance.value)}, and the baseline accepts {amount(accepted.value)}."
            return accepted._replace(note=note)
        if not self.opened.use_history:
            return allowance
        origin = side.at_old_path(allowance.origin)
        return allowance_over_time(self.opened, side.commit, origin, rule, accepted.origin if accepted else None)

    def _is_renewed(self, entry: UnitVersion, rule_id: str) -> bool:
        return not self.opened.has_baseline_inside or not any(side.has_entry(entry, rule_id) for side in self.parents)

    def _passed_before(self, finding: Finding) -> bool:
        """Return whether the finding's code is older than the change, and no parent's full scan reported it."""
        verdicts = [side.passed(finding) for side in self.parents]
        return True in verdicts and False not in verdicts


class _ParentSide:
    """One parent of a change, with its baseline, which is read only if it is needed."""

    def __init__(self, opened: OpenProject, compared: ParentComparison) -> None:
        self.opened, self.compared = opened, compared
        self.commit, self.allowances = compared.parent.commit, compared.comparison.allowances

    def at_old_path(self, unit: UnitVersion) -> UnitVersion:
        return unit._replace(path=self.compared.parent.old_path(unit.path))

    def has_entry(self, entry: UnitVersion, rule_id: str) -> bool:
        return self._entries.get((key_of(entry), rule_id)) == (entry.sketch, entry.renewals, entry.values[rule_id])

    def passed(self, finding: Finding) -> bool | None:
        """Return whether a full scan of the parent passed the finding's code, or None if the parent lacks that code."""
        rule, allowance = finding.rule, self.allowances.get(finding_key(finding))
        old = allowance.origin if allowance else self.compared.comparison.earlier_version.get(key_of(finding.unit))
        if old is None:
            return None
        old = self.at_old_path(old)
        was_scanned = bool(entries_at(self.opened, self._revision, [old.path]))
        if rule.id not in old.values or rule.id in old.ignored_rules or not was_scanned:
            return True
        return covers(self._accepted.get((key_of(old), rule.id)), rule, old.values[rule.id])

    @cached_property
    def _revision(self) -> Revision:
        return commit_revision(self.opened.root, self.commit) if self.commit else Revision({})

    @cached_property
    def _baseline(self) -> Baseline | None:
        try:
            return self.opened.baseline_of(self.commit)
        except MissingVersion:
            raise
        except RunError:  # the change may be the one that repairs it
            return None

    @cached_property
    def _entries(self) -> dict[FindingKey, tuple[int, int, float]]:
        entries = self._baseline.entries if self._baseline else []
        return {
            (key_of(each), rule): (each.sketch, each.renewals, value)
            for each in entries
            for rule, value in each.values.items()
        }

    @cached_property
    def _accepted(self) -> Allowances:
        units = list(map(self.at_old_path, self.compared.comparison.earlier))
        paths = {unit.path for unit in units}
        return accepted_by(self.opened, self._baseline, self._revision, units, paths) if self._baseline else {}
