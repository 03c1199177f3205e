"""The one place where findings are filtered: by inline comments, by the baseline, and by what a change started from."""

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
    """The findings to report, in order, and how many were hidden for each cause.

    `accepted` comes from the baseline. For a scan of a change, `before_change` has each parent's findings, and findings
    on code that is not `touched` are dropped without being counted.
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
            kept.append(
                next((reported for _, reported in reversed(verdicts) if reported and reported is not finding), finding)
            )
    kept.sort(key=lambda finding: (finding.unit.path, finding.unit.start_line, finding.unit.name, finding.rule.id))
    return kept, dict(sorted(hidden.items()))


def with_risk_rules_advisory(findings: Sequence[Finding]) -> list[Finding]:
    """With other weights than the baseline's, a risk that looks new may be as old as any."""
    return [
        replace(finding, rule=replace(finding.rule, blocks=False)) if finding.rule.metric == RISK else finding
        for finding in findings
    ]


def misspelt_ignores(files: Sequence[Unit], rules: Collection[str]) -> Iterator[str]:
    for file in files:
        for rule_id in sorted(set(file.ignored_rules).difference(rules)):
            yield f"{file.path}: an ignore comment names the {validation.unknown(rule_id, rules, 'rule')}"
