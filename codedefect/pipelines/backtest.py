"""Score a repository as it stood in the past, and measure how well that ranking predicted the fixes that followed."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.base.cache import Cache
from codedefect.base.durations import YEAR
from codedefect.base.errors import RunError
from codedefect.base.git import UNSHALLOW_ADVICE, is_shallow
from codedefect.history.dates import with_repaired_dates
from codedefect.history.labels import FixLabeler
from codedefect.history.log import Commit, main_line, read_commits
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.past_reviews import ReviewGrades, grade_reviews
from codedefect.pipelines.scoring import score_revision
from codedefect.records.scan import ScoredFile, Skipped, sorted_skips
from codedefect.records.unit import Unit
from codedefect.risk.features import FeatureExtractor
from codedefect.risk.grading import BUDGETS, interval, share_read
from codedefect.risk.labels import label_files
from codedefect.source.file import FileEntry
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import commit_revision

MIN_FIXES = 20
"""The fewest fixes needed to grade a ranking. With fewer, a confidence interval spans nearly every possible value."""
OURS = "codedefect"
_Fix = dict[tuple[str, int], float]  # the share of one fix that falls on each unit, by path and unit index


class Share(NamedTuple):
    """A fraction of the fixes, with its 95% confidence interval."""

    value: float
    low: float
    high: float


class Grade(NamedTuple):
    """How many of the later fixes one ranking caught: codedefect's ranking, or a simple one such as file size."""

    ranking: str
    caught: list[Share]  # for each of BUDGETS, the fixes caught by reading that fraction of the lines
    codedefect_lead: Share  # codedefect's share minus this ranking's, at the first budget


@dataclass(frozen=True)
class Backtest:
    """The result of scoring the commit `base` and grading the rankings against later fixes."""

    base: Commit
    until: int  # the time up to which fixes count
    files: int
    lines: int
    fixes: int
    grades: list[Grade]  # codedefect's comes first; empty if there are too few fixes
    reviews: ReviewGrades
    skipped: list[Skipped]
    note: str  # a warning if the history was incomplete


def backtest(opened: OpenProject, months: int) -> Backtest:
    """Score the project as it stood `months` before HEAD, and grade the ranking against up to a year of later fixes.

    The files are read from git, not from the work tree.
    """
    project = opened.project
    if not (head := opened.head()):
        raise RunError(f"a backtest needs history: {project.why_no_git or 'there is no commit yet'}")
    commits = with_repaired_dates(read_commits(project.root, head))
    head_time = commits[0].time
    base = next((commit for commit in main_line(commits) if commit.time <= head_time - months * YEAR // 12), None)
    if base is None:
        advice = (
            f"in this shallow clone; {UNSHALLOW_ADVICE}" if is_shallow(project.root) else "here; try fewer --months"
        )
        raise RunError(f"history does not reach back {months} months {advice}")
    scored = score_revision(opened, commit_revision(project.root, base.hash))
    files = scored.files
    fixes = _fixes_after(opened, commits, base, [task.entry for task in scored.tasks if task.path in files])
    return Backtest(
        base,
        until=min(head_time, base.time + YEAR),
        files=len(files),
        lines=sum(int(file.units[0].metrics["lines"]) for file in files.values()),
        fixes=len(fixes),
        grades=_grades(files, fixes) if len(fixes) >= MIN_FIXES else [],
        reviews=grade_reviews(opened, commits, base),
        skipped=sorted_skips(scored.skipped),
        note=scored.history.state.note,
    )


def _fixes_after(opened: OpenProject, commits: Sequence[Commit], base: Commit, entries: list[FileEntry]) -> list[_Fix]:
    """Return the fixes made in the year after `base`, each as the share of it that falls on each unit."""
    root = opened.root
    with closing(Cache(opened.cache)) as cache, closing(FileReader(root)) as reader:
        # Start a year before `base`, because a branch that is merged after `base` may have begun before it.
        labeler = FixLabeler(root, commits, base.time - YEAR, opened.config, cache, opened.jobs)
        labels = label_files(labeler, base, entries, FeatureExtractor(reader, cache, diffs_in_memory=100))
    fixes = []
    for shares in labels.fixes:
        fix: _Fix = {}
        for (path, node), share in shares.items():
            unit = path, int(labels.graphs[path].unit[node])
            fix[unit] = fix.get(unit, 0) + share
        fixes.append(fix)
    return fixes


def _grades(files: Mapping[str, ScoredFile], fixes: Sequence[_Fix]) -> list[Grade]:
    """Grade codedefect's ranking, and the rankings of files by size, churn and past fixes.

    Each function is ranked as a whole. The lines outside any function are ranked by their file's score.
    """
    units = {(path, number): unit for path, file in files.items() for number, unit in enumerate(file.units)}
    row_of = {key: row for row, key in enumerate(units)}
    lines = np.array([count for file in files.values() for count in _own_lines(file.units)], float)
    file_units = [units[path, 0] for path, _ in units]
    scores: dict[str, list[float]] = {
        OURS: [unit.density for unit in units.values()],
        "size": [file.metrics["lines"] for file in file_units],
        "churn": [(file.history or {}).get("changes_last_year", 0) for file in file_units],
        "past fixes": [(file.history or {}).get("fixes_last_year", 0) for file in file_units],
    }

    def caught_per_fix(score: Sequence[float], budget: float) -> Floats:
        read = share_read(np.array(score, float), lines, budget)
        return np.array([sum(read[row_of[unit]] * share for unit, share in fix.items()) for fix in fixes])

    caught = {name: [caught_per_fix(score, budget) for budget in BUDGETS] for name, score in scores.items()}
    return [
        Grade(name, list(map(_mean_with_interval, each)), _mean_with_interval(caught[OURS][0] - each[0]))
        for name, each in caught.items()
    ]


def _own_lines(units: Sequence[Unit]) -> list[float]:
    """Return each unit's line count. The file's count, which comes first, leaves out the lines of its functions."""
    whole, *functions = (unit.metrics["lines"] for unit in units)
    return [max(whole - sum(functions), 0), *functions]


def _mean_with_interval(of_fixes: Floats) -> Share:
    """Return the mean of the per-fix values, with its confidence interval."""
    return Share(*(round(float(value), 4) for value in (of_fixes.mean(), *interval(of_fixes))))
