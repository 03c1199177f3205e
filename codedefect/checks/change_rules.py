"""Check the rules that apply to a change itself, rather than to the resulting code.

They flag edits to lines that were often fixed, branches added to a high-risk function, and files that usually change
together with an edited file but were left out.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping

from codedefect.checks.findings import make_finding
from codedefect.history.index import HistoryIndex
from codedefect.history.partners import Partner, partners_of
from codedefect.records.copies import Evidence
from codedefect.records.rules import BRANCHES_ADDED_AT_RISK, CO_CHANGE_SHARE, FIXES_OF_EDITED_LINES, Rule
from codedefect.records.scan import Finding, Touched
from codedefect.workspace.changes import Parent


def change_findings(
    touched: Iterable[Touched], rules: Iterable[Rule], partners: Mapping[str, Partner], index: HistoryIndex | None
) -> Iterator[Finding]:
    """Yield the findings of the change rules for one file.

    `touched` has the file's units that the change touches. `partners` has the files that usually change with it but are
    not part of this change. `index` is the history before the change.
    """
    for rule in rules:
        for before, after, fixes, _, latest_fix in touched:
            if rule.metric == FIXES_OF_EDITED_LINES and rule.excess(fixes) > 0:
                fix = index.changes[latest_fix].as_fix() if index and latest_fix >= 0 else None
                yield make_finding(rule, after, fixes, Evidence(after.path, after.name_line, fix))
            elif rule.metric == BRANCHES_ADDED_AT_RISK and after.name and before and before.band == "high":
                added = after.metrics["cyclomatic"] - before.metrics["cyclomatic"]
                if rule.excess(added) > 0:
                    yield make_finding(rule, after, added, complexity=after.metrics["cyclomatic"])
            elif rule.metric == CO_CHANGE_SHARE and not after.name:
                for path, (together, changes) in partners.items():
                    if rule.excess(together / changes) > 0:
                        yield make_finding(
                            rule, after, together / changes, Evidence(path, 1), path, together=together, changes=changes
                        )


def missing_partners(
    paths: Collection[str], parent: Parent, index: HistoryIndex | None
) -> dict[str, dict[str, Partner]]:
    """Return, for each of `paths`, the files that usually change with it but are not part of this change."""
    old_paths = {path: parent.old_path(path) for path in parent.files}
    partners = partners_of([old_paths[path] for path in paths], index) if index else {}
    included = {*old_paths.values(), *parent.deleted}
    return {
        path: {other: partner for other, partner in partners.get(old_paths[path], {}).items() if other not in included}
        for path in paths
    }
