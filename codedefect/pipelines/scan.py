"""A full scan: score every file, apply the rules, and annotate the top of the ranking."""

from codedefect.checks.findings import check_files
from codedefect.pipelines.accepting import accepted_in_scan
from codedefect.pipelines.annotating import NO_ANNOTATIONS, Annotations, annotate
from codedefect.pipelines.checking import assemble_scan
from codedefect.pipelines.copies import copies_in_scan
from codedefect.pipelines.covering import reading_coverage
from codedefect.pipelines.knowing import authors_in_scan
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import score_revision
from codedefect.records.scan import Scan
from codedefect.workspace.revisions import WORK_TREE, Revision


def scan_project(
    opened: OpenProject, annotations: Annotations = NO_ANNOTATIONS, revision: Revision = WORK_TREE
) -> Scan:
    """Scan the project's target paths at `revision`, hiding the findings that the baseline accepts."""
    baseline = opened.baseline(revision)
    with reading_coverage(opened, revision) as with_coverage:
        scored = score_revision(opened, revision)
        others = copies_in_scan(opened, scored) + authors_in_scan(opened, scored)
        scored = with_coverage(scored)
    findings = check_files(scored.files, opened.config) + others
    accepted = accepted_in_scan(opened, baseline, revision, scored, findings) if baseline else {}
    scan = assemble_scan(opened, scored, findings, baseline, accepted)
    return annotate(opened, scan, scored.tasks, annotations)
