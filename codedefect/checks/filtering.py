"""Hide findings that an ignore comment names, that the baseline accepts, or that predate the change being checked.

This is the only place where findings are filtered.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from codedefect.base import validation
from codedefect.checks.earlier import EarlierFindings
from codedefect.checks.matching import key_of
from codedefect.records.rules import RISK
from codedefect.records.scan import Finding, Touched
from codedefect.records.unit import Unit

IGNORED, IN_BASELINE, OLDER_THAN_CHANGE = "ignored by a comment", "in the baseline", "older than the change"


def filter_findings(
    findings: Sequence[Finding],
    accepted: EarlierFindings | None,
    before_change: Sequence[EarlierFindings],
    touched: Sequence[Touched] | None,
) -> tuple[list[Finding], dict[str, int]]:
    """Return the sorted findings to report, and how many were hidden for each cause.

    `accepted` comes from the baseline. When a change is scanned, `before_change` has the findings of each parent
    commit, and findings on code that is not in `touched` are dropped without being counted.
    """
    if touched is not None:
        keys = {key_of(item.after) for item in touched}
        findings = [finding for finding in findings if key_of(finding.unit) in keys]
    known = [(IN_BASELINE, accepted)] if accepted else []
    known += [(OLDER_THAN_CHANGE, earlier) for earlier in before_change]
    kept = []
    hidden: Counter[str] = Counter()
    for finding in findings:
        verdicts = [(cause, earlier.new_or_worse(finding)) for cause, earlier in known]
        if finding.rule.id in finding.unit.ignored_rules:
            hidden[IGNORED] += 1
        elif cause := next((cause for cause, reported in verdicts if reported is None), None):
            hidden[cause] += 1
        else:
            # If the finding got worse, use the last version whose message gives the earlier value.
            kept.append(
                next((reported for _, reported in reversed(verdicts) if reported and reported is not finding), finding)
            )
    kept.sort(key=lambda finding: (finding.unit.path, finding.unit.start_line, finding.unit.name, finding.rule.id))
    return kept, dict(sorted(hidden.items()))


def with_risk_rules_advisory(findings: Sequence[Finding]) -> list[Finding]:
    """Return the findings, with those of risk rules made non-blocking.

    This is for a baseline that was written with different weights, where a risk may look new although the code is
    unchanged.
    """
    return [
        replace(finding, rule=replace(finding.rule, blocks=False)) if finding.rule.metric == RISK else finding
        for finding in findings
    ]


def misspelt_ignores(files: Sequence[Unit], rules: Collection[str]) -> Iterator[str]:
    """Yield a warning for each rule id in an ignore comment that is not among `rules`."""
    for file in files:
        for rule_id in sorted(set(file.ignored_rules).difference(rules)):
            yield f"{file.path}: an ignore comment names the {validation.unknown(rule_id, rules, 'rule')}"
