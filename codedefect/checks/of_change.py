"""The rules that are about a change itself, and not about the code that it leaves."""

from collections.abc import Iterable, Iterator, Mapping

from codedefect.checks.findings import finding
from codedefect.checks.rule import GROWN, LEFT_OUT, REFIXED, Rule
from codedefect.history.partners import Partner
from codedefect.results import Finding, Touched


def change_findings(
    touched: Iterable[Touched], rules: Iterable[Rule], partners: Mapping[str, Partner]
) -> Iterator[Finding]:
    """`touched` is of one file, and `partners` are the files that change with it and that this change leaves out."""
    for rule in rules:
        for before, after, fixes in touched:
            if rule.metric == REFIXED and rule.excess(fixes) > 0:
                yield finding(rule, after, fixes)
            elif rule.metric == GROWN and after.name and before and before.band == "high":
                added = after.metrics["cyclomatic"] - before.metrics["cyclomatic"]
                if rule.excess(added) > 0:
                    yield finding(rule, after, added, complexity=after.metrics["cyclomatic"])
            elif rule.metric == LEFT_OUT and not after.name:
                for path, (together, changes) in partners.items():
                    if rule.excess(together / changes) > 0:
                        yield finding(rule, after, together / changes, path, together=together, changes=changes)
