"""Count the commits on which the advisory hook speaks, among the last 60 of each clone that are no merges.

python benchmarks/hook_noise.py CLONE...
"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from codedefect.base.git import git
from codedefect.pipelines.change import scan_change
from codedefect.pipelines.open_project import open_project
from codedefect.reports import View
from codedefect.reports.review import is_folded
from codedefect.reports.table import render_for_hook
from codedefect.workspace.changes import range_change
from codedefect.workspace.project import Project

COMMITS = 60


def count(project: Project, cache: Path) -> Counter[str]:
    counts = Counter[str]()
    for commit in git(project.root, "rev-list", "--no-merges", f"-{COMMITS}", "HEAD").decode().split()[::-1]:
        change = range_change(project, f"{commit}^", commit)
        scan = scan_change(replace(open_project(project, change.revision, jobs=1), cache=cache), change)
        assert scan.review
        counts["speaks"] += bool(render_for_hook(scan, View(), is_gate=False))
        counts["adds code"] += bool(scan.review.spots)
        counts["stands out"] += scan.review.stands_out
        counts["has only folded notes"] += bool(scan.findings) and all(map(is_folded, scan.findings))
        counts.update({finding.rule.id for finding in scan.findings if not is_folded(finding)})
    return counts


def main() -> None:
    total = Counter[str]()
    for clone in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:
            total += (counts := count(Project(clone.resolve()), Path(folder, "cache.sqlite")))
        print(f"{clone.name}: {dict(counts)}", flush=True)
    print(f"of {COMMITS * len(sys.argv[1:])} commits: {dict(total)}")


if __name__ == "__main__":
    main()
