"""Work out how much of each finding is old: its *allowance*, from the baseline or from the code before a change.

A unit is allowed the value of its own earlier version. If it grew by code that left another unit, as when a function
is split, it inherits from that one too.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from codedefect.base.wording import amount
from codedefect.checks.matching import MIN_SIMILARITY, Key, SimilarityIndex, UnitVersion, key_of, match
from codedefect.records.metrics import SUMMED_METRICS
from codedefect.records.rules import Rule
from codedefect.records.scan import Finding
from codedefect.source.contents import NO_WORDS, word_counts, word_ids, word_weights
from codedefect.workspace.config import Config

FindingKey = tuple[Key, str]  # a unit's key and a rule's id


class Allowance(NamedTuple):
    """The value up to which a finding is old. The rule's margin comes on top."""

    value: float
    origin: UnitVersion  # the earlier unit that it comes from
    note: str  # a sentence for the message of a finding that exceeds it


Allowances = Mapping[FindingKey, Allowance]


def covers(allowance: Allowance | None, rule: Rule, value: float) -> bool:
    """Return whether there is an allowance, and `value` is within the rule's margin of it."""
    return allowance is not None and not rule.is_clearly_worse(value, allowance.value)


def finding_key(finding: Finding) -> FindingKey:
    return key_of(finding.unit), finding.baseline_name


class Comparison:
    """The units of one revision, matched to earlier ones, with an allowance for each finding that is not new."""

    def __init__(self, now: Sequence[UnitVersion], earlier: Sequence[UnitVersion], config: Config) -> None:
        self.earlier = earlier
        self.earlier_version = match(now, earlier)
        self.allowances: dict[FindingKey, Allowance] = {}
        self.uncovered: list[UnitVersion] = []  # the units with a finding on code that is new or clearly worse

        self._later_version = {key_of(old): unit for unit in now if (old := self.earlier_version.get(key_of(unit)))}
        self._with_findings = SimilarityIndex([unit for unit in earlier if unit.values and len(unit.words)])
        self._inherited_words: dict[Key, Counter[int]] = {}
        self._inherited_amount: dict[FindingKey, float] = {}
        for unit in now:
            if unit.values:
                self._allow(unit, [rule for rule in config.rules_for(unit.path) if rule.id in unit.values])

    def _allow(self, unit: UnitVersion, rules: Sequence[Rule]) -> None:
        key = key_of(unit)
        own = self.earlier_version.get(key)
        if own:
            for rule_id, value in own.values.items():
                self.allowances[key, rule_id] = Allowance(value, own, f"It was {amount(value)}.")

        def has_grown(rule: Rule) -> bool:
            return not (own and rule.id in own.values) or rule.is_worse(unit.values[rule.id], own.values[rule.id])

        grown = [rule for rule in rules if rule.is_about_code and has_grown(rule)]
        if grown and (source := self._source_of_gain(unit, own, grown)):
            for rule in grown:
                if rule.id in source.values:
                    self._inherit(unit, source, rule)
        if not all(covers(self.allowances.get((key, rule.id)), rule, unit.values[rule.id]) for rule in grown):
            self.uncovered.append(unit)

    def _source_of_gain(self, unit: UnitVersion, own: UnitVersion | None, rules: Sequence[Rule]) -> UnitVersion | None:
        """Return the earlier unit that lost most of the words which `unit` gained, if it broke one of the rules."""
        gained = _counted(unit) - _counted(own)
        gain = unit._replace(words=unit.words[np.isin(word_ids(unit.words), list(gained))])
        weights = dict(zip(word_ids(gain.words).tolist(), word_weights(gain.words).tolist(), strict=True))
        best, source = MIN_SIMILARITY * sum(weights.values()), None
        for other in self._with_findings.containing(gain) if gained else ():
            if other is not own and any(rule.id in other.values for rule in rules):
                lost = self._lost_words(other)
                moved = sum(weights[word] * min(lost[word] / count, 1) for word, count in gained.items())
                if moved >= best:
                    best, source = moved, other
        if source:
            self._inherited_words.setdefault(key_of(source), Counter()).update(gained)
        return source

    def _lost_words(self, old: UnitVersion) -> Counter[int]:
        """Return the words that have left an earlier unit, and that no other unit has inherited yet."""
        later = self._later_version.get(key_of(old))
        if later and later.logic is None:  # its code was not read, because it is unchanged
            return Counter()
        return _counted(old) - _counted(later) - self._inherited_words.get(key_of(old), Counter())

    def _inherit(self, unit: UnitVersion, source: UnitVersion, rule: Rule) -> None:
        """Allow `unit` the value that `source` had, but for a sum over statements no more than `source` gave up."""
        own = self.allowances.get((key_of(unit), rule.id))
        value = source.values[rule.id]
        if rule.metric in SUMMED_METRICS and rule.above is not None:

            def size(part: UnitVersion | None) -> float:
                if source.sums:
                    return part.sums[rule.metric] if part else 1
                # A baseline knows only values past the limit, and must leave each part room for its margin.
                return (part.values if part else {}).get(rule.id, rule.above or 0)

            start = size(self.earlier_version.get(key_of(unit)))
            inherited = self._inherited_amount.get((key_of(source), rule.id), 0)
            if (spare := value - size(self._later_version.get(key_of(source))) - inherited) <= 0:
                return
            value = min(value, start + spare)
            self._inherited_amount[key_of(source), rule.id] = inherited + unit.values[rule.id] - start
            if rule.excess(value) <= 0:
                return
        if not own or rule.is_worse(value, own.value):
            note = f"The code that it took from {source.name or source.path} explains at most {amount(value)}."
            self.allowances[key_of(unit), rule.id] = Allowance(value, source, note)


def _counted(unit: UnitVersion | None) -> Counter[int]:
    words = unit.words if unit else NO_WORDS
    return Counter(dict(zip(word_ids(words).tolist(), word_counts(words).tolist(), strict=True)))
