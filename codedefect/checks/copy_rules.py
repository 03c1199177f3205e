"""Turn the suspect lines that the search for copies found into findings."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from codedefect.base.wording import counted
from codedefect.checks.findings import make_finding
from codedefect.checks.matching import Key, key_of
from codedefect.records.copies import Suspect
from codedefect.records.scan import Finding, ScoredFile
from codedefect.risk.code_features import end_column
from codedefect.workspace.config import Config

Suspects = Mapping[str, Sequence[Suspect]]  # by metric


def copy_findings(suspects: Suspects, files: Mapping[str, ScoredFile], config: Config) -> Iterator[Finding]:
    """Yield a finding for each suspect in `files`, for each rule on its metric."""
    for metric, found in suspects.items():
        seen: Counter[tuple[Key, str]] = Counter()
        for suspect in sorted(found, key=lambda suspect: (suspect.path, suspect.first_line)):
            if file := files.get(suspect.path):
                unit = file.units[int(file.unit_of_line().take(suspect.first_line, mode="clip"))]
                seen[key := (key_of(unit), _text_of(suspect))] += 1
                for rule in config.rules_for(suspect.path):
                    if rule.metric == metric and rule.excess(1) > 0:
                        identity = f"{zlib.crc32(f'{key[1]} {seen[key]}'.encode()):08x}"
                        finding = make_finding(rule, unit, 1, suspect.evidence, identity, **_phrases(suspect))
                        yield _on_its_lines(finding, suspect)


def _text_of(suspect: Suspect) -> str:
    """Return what a finding is known by from one run to the next: the suspect lines, and what should become of them."""
    evidence = suspect.evidence
    return "".join("".join([*evidence.suspect.lines, evidence.suggested or "".join(evidence.lines)]).split())


def _phrases(suspect: Suspect) -> dict[str, str]:
    """Return the placeholders that the messages of these rules can use."""
    evidence = suspect.evidence
    if evidence.fix:
        action = "fixed these lines" if evidence.removed else f"added {counted(len(evidence.lines), 'line')}"
        edit = f"Commit {evidence.fix.commit[:7]} {action}"
    else:
        copies = f"{suspect.edited} of {suspect.edited + suspect.unedited} copies"
        edit = f"You changed {copies} of these lines," if evidence.removed else f"You added code to {copies},"
    return {
        "other": f"{evidence.path}:{evidence.line}",
        "edit": edit,
        "state": "still has the old form" if evidence.removed else "lacks that addition",
        "found": evidence.found,
        "suggested": evidence.suggested,
    }


def _on_its_lines(finding: Finding, suspect: Suspect) -> Finding:
    column = end_column(suspect.evidence.suspect.lines[-1].encode())
    return replace(finding, start_line=suspect.first_line, end_line=suspect.last_line, end_column=column)
