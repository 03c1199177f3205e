"""Compute the entries that `codedefect baseline` writes to the file of accepted findings."""

import os
from pathlib import Path

from codedefect.base.errors import RunError
from codedefect.base.git import outside_sparse_checkout
from codedefect.checks.baseline import read_baseline, renewed_entries
from codedefect.checks.earlier import EarlierUnit
from codedefect.checks.findings import check_files
from codedefect.pipelines.checking import assemble_scan
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import score_revision
from codedefect.records.scan import Scan
from codedefect.workspace.revisions import WORK_TREE
from codedefect.workspace.selection import deleted_files


def renew_baseline(opened: OpenProject) -> tuple[Scan, list[EarlierUnit]]:
    """Scan without applying the baseline, and return the scan and the entries of the new baseline.

    The entries accept every finding of the scan. Existing entries that the scan could not check, such as those of files
    outside the given paths, are kept unless their file is gone.
    """
    earlier = _earlier_entries(opened)
    scored = score_revision(opened, WORK_TREE)
    scan = assemble_scan(opened, scored, check_files(scored.files, opened.config), baseline=None)
    gone = deleted_files(opened.project, filter(opened.project.covers, {entry.path for entry in earlier}))
    return scan, renewed_entries([entry for entry in earlier if entry.path not in gone], scan)


def _earlier_entries(opened: OpenProject) -> list[EarlierUnit]:
    """Return the existing baseline's entries, if any. Fail if a sparse checkout hides the file."""
    path = opened.baseline_path
    if path.exists():
        return read_baseline(path).entries
    from_root = Path(os.path.relpath(path, opened.root)).as_posix()
    if not opened.project.why_no_git and from_root in outside_sparse_checkout(opened.root):
        raise RunError(f"{path} lies outside this sparse checkout; add it with `git sparse-checkout add`")
    return []
