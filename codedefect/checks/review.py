"""The one place where findings are filtered: by inline comments, by the baseline, and by what a change started from."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from codedefect import schema
from codedefect.checks.known import Known
from codedefect.checks.rule import RISK
from codedefect.results import Finding
from codedefect.unit import Unit

IGNORED, IN_BASELINE, OLDER = "ignored by a comment", "in the baseline", "older than the change"


def sift(findings: Sequence[Finding], known: Sequence[tuple[str, Known]]) -> tuple[list[Finding], dict[str, int]]:
    """The findings to report, in order, and how many were hidden for each cause."""
    kept = []
    hidden: Counter[str] = Counter()
    for finding in findings:
        verdicts = [(cause, earlier.news(finding)) for cause, earlier in known]
        if finding.rule.id in finding.unit.ignored_rules:
            hidden[IGNORED] += 1
        elif cause := next((cause for cause, news in verdicts if news is None), None):
            hidden[cause] += 1
        else:
            kept.append(next((news for _, news in reversed(verdicts) if news and news is not finding), finding))
    kept.sort(key=lambda finding: (finding.unit.path, finding.unit.start_line, finding.unit.name, finding.rule.id))
    return kept, dict(sorted(hidden.items()))


def advising_on_risk(findings: Sequence[Finding]) -> list[Finding]:
    """With other weights than the baseline's, a risk that looks new may be as old as any."""
    return [
        replace(finding, rule=replace(finding.rule, blocks=False)) if finding.rule.metric == RISK else finding
        for finding in findings
    ]


def misspelt_ignores(files: Sequence[Unit], rules: Collection[str]) -> Iterator[str]:
    for file in files:
        for rule_id in sorted(set(file.ignored_rules).difference(rules)):
            yield f"{file.path}: an ignore comment names the {schema.unknown(rule_id, rules, 'rule')}"
