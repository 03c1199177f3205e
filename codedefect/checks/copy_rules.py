"""Turn the suspect lines that the search for copies found into findings."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from codedefect.base.wording import counted
from codedefect.checks.edits import unit_of_line
from codedefect.checks.findings import make_finding
from codedefect.records.copies import Suspect
from codedefect.records.scan import Finding, ScoredFile
from codedefect.risk.code_features import end_column
from codedefect.workspace.config import Config

Suspects = Mapping[str, Sequence[Suspect]]  # by metric


def copy_findings(suspects: Suspects, files: Mapping[str, ScoredFile], config: Config) -> Iterator[Finding]:
    """Yield a finding for each suspect in `files`. Its value is the number of suspects in its unit."""
    for metric, found in suspects.items():
        by_unit: dict[tuple[str, int], list[Suspect]] = {}
        for suspect in sorted(found, key=lambda suspect: (suspect.path, suspect.first_line)):
            if file := files.get(suspect.path):
                unit = int(unit_of_line(file).take(suspect.first_line, mode="clip"))
                by_unit.setdefault((suspect.path, unit), []).append(suspect)
        for (path, unit), group in by_unit.items():
            for rule in config.rules_for(path):
                if rule.metric == metric and rule.excess(len(group)) > 0:
                    for suspect, identity in zip(group, _identities(group), strict=True):
                        file, phrases = files[path], _phrases(suspect)
                        finding = make_finding(
                            rule, file.units[unit], len(group), suspect.evidence, identity, **phrases
                        )
                        yield _on_its_lines(finding, suspect)


def _identities(suspects: Sequence[Suspect]) -> Iterator[str]:
    """Yield each suspect's text without its spacing, numbered where the same text occurs again."""
    seen: Counter[str] = Counter()
    for suspect in suspects:
        seen[text := "".join(" ".join(suspect.evidence.suspect).split())] += 1
        yield f"{seen[text]} {text}"


def _phrases(suspect: Suspect) -> dict[str, str]:
    """Return the placeholders that the messages of these rules can use."""
    evidence = suspect.evidence
    if evidence.fix:
        action = "fixed these lines" if evidence.removed else f"added {counted(len(evidence.lines), 'line')}"
        edit = f"Commit {evidence.fix.commit[:7]} {action}"
    else:
        edit = f"You changed {suspect.edited} of {suspect.edited + suspect.unedited} copies of these lines,"
    return {
        "other": f"{evidence.path}:{evidence.line}",
        "edit": edit,
        "state": "still has the old form" if evidence.removed else "lacks that addition",
        "found": evidence.found,
        "suggested": evidence.suggested,
    }


def _on_its_lines(finding: Finding, suspect: Suspect) -> Finding:
    column = end_column(suspect.evidence.suspect[-1].encode())
    return replace(finding, start_line=suspect.first_line, end_line=suspect.last_line, end_column=column)
