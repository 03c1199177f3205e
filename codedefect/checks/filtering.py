"""Hide findings that an ignore comment names, that the baseline accepts, or that predate the change being checked.

This is the only place where findings are filtered.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from codedefect.base import validation
from codedefect.checks.allowances import Allowances, covers, finding_key
from codedefect.checks.matching import key_of
from codedefect.records.rules import RISK
from codedefect.records.scan import Finding, Touched
from codedefect.records.unit import Unit

IGNORED, IN_BASELINE, OLDER_THAN_CHANGE = "ignored by a comment", "in the baseline", "older than the change"


def filter_findings(
    findings: Sequence[Finding], accepted: Allowances, inherited: Allowances
) -> tuple[list[Finding], dict[str, int]]:
    """Return the sorted findings to report, and how many were hidden for each cause.

    `accepted` comes from the baseline, and `inherited` from the code before a change. The message of a finding that
    exceeds its allowance says what that was.
    """
    kept = []
    hidden: Counter[str] = Counter()
    for finding in findings:
        offered = ((IN_BASELINE, accepted), (OLDER_THAN_CHANGE, inherited))
        allowances = {cause: found for cause, each in offered if (found := each.get(finding_key(finding)))}
        causes = [cause for cause, allowance in allowances.items() if covers(allowance, finding.rule, finding.value)]
        if finding.rule.id in finding.unit.ignored_rules:
            hidden[IGNORED] += 1
        elif causes:
            hidden[causes[0]] += 1
        elif allowance := allowances.get(OLDER_THAN_CHANGE) or allowances.get(IN_BASELINE):
            kept.append(replace(finding, message=f"{finding.message} {allowance.note}"))
        else:
            kept.append(finding)
    kept.sort(key=lambda finding: (finding.unit.path, finding.unit.start_line, finding.unit.name, finding.rule.id))
    return kept, dict(sorted(hidden.items()))


def on_touched_code(findings: Sequence[Finding], touched: Sequence[Touched]) -> list[Finding]:
    """Return the findings on the units that a change touches. The others are dropped without being counted."""
    keys = {key_of(item.after) for item in touched}
    return [finding for finding in findings if key_of(finding.unit) in keys]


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
