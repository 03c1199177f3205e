"""Evaluate the shipped weights on releases whose defects are labelled from issue trackers, not commit messages.

    python benchmarks/releases.py LABELS CLONES

LABELS holds releases.tsv, file_labels.tsv and defective_lines.tsv.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from codedefect_train.corpus import Repository, clone_of
from harness import checkout, scan

from codedefect.base.text import to_utf8
from codedefect.reports.markdown import table
from codedefect.risk.grading import BUDGETS, auc, share_read
from codedefect.source.analysis import analyse
from codedefect.source.languages import JAVA

Rows = list[dict[str, str]]


def by_release(path: Path) -> dict[str, Rows]:
    rows = defaultdict(list)
    for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"):
        rows[row["release"]].append(row)
    return rows


def file_aucs(files: dict[str, Any], labels: Rows) -> list[float]:
    """Return the AUC of ranking the files by risk, and by size. A file that was not scored ranks last by risk."""
    is_buggy = np.array([row["real_bug"] == "1" for row in labels])
    risks = [files[row["path"]]["risk"] if row["path"] in files else -1 for row in labels]
    sizes = [float(row["loc"]) for row in labels]
    return [auc(np.array(scores), is_buggy, np.ones(len(labels))) for scores in (risks, sizes)]


def line_recalls(root: Path, report: Any, labels: Rows, defective: Rows) -> list[float]:
    """Return the recall of defective lines of code at each of `BUDGETS`, for two rankings of the lines.

    The first ranks a line by the density of its innermost statement, and the second by the size of its file.
    """
    blocks: dict[str, list[Any]] = defaultdict(list)
    for unit in (*report["files"], *report["functions"]):
        blocks[unit["path"]] += unit["blocks"]
    wanted = {(row["path"], int(row["line"])) for row in defective}
    rows = []
    for path in sorted(blocks.keys() & {row["path"] for row in labels}):
        code = np.flatnonzero(analyse(to_utf8((root / path).read_bytes()), JAVA).outline.lines.is_code) + 1
        density = np.zeros(code[-1] + 1)
        for block in sorted(blocks[path], key=lambda block: block["start_line"] - block["end_line"]):
            density[block["start_line"] : block["end_line"] + 1] = block["density"]
        rows += [(density[line], len(code), (path, line) in wanted) for line in code.tolist()]
    *rankings, is_defective = np.array(rows).T
    read = (share_read(scores, np.ones(len(rows)), budget) for budget in BUDGETS for scores in rankings)
    return [float(shares @ is_defective / is_defective.sum()) for shares in read]


def main() -> None:
    folder, clones = map(Path, sys.argv[1:])
    releases, labels, lines = (
        by_release(folder / f"{name}.tsv") for name in ("releases", "file_labels", "defective_lines")
    )
    figures = defaultdict(list)
    for name, (release,) in releases.items():
        with checkout(clone_of(Repository(release["repo"], "", "", None), clones), release["commit"]) as root:
            report = scan(root, "--include-tests", "--no-classify", "--no-cache")
            files = {file["path"]: file for file in report["files"]}
            row = [*file_aucs(files, labels[name]), *line_recalls(root, report, labels[name], lines[name])]
        figures[release["repo"]].append(row)
    figures["all"] = [row for rows in figures.values() for row in rows]
    heads = "", "Releases", "File AUC", "by size", "Line recall at 5%", "by size", "at 20%", "by size"
    print(
        table(
            heads, [(name, str(len(rows)), *(f"{x:.3f}" for x in np.mean(rows, 0))) for name, rows in figures.items()]
        )
    )


if __name__ == "__main__":
    main()
