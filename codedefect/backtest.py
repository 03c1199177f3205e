"""Score a repository as it stood in the past, and grade that ranking by the fixes that followed."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from codedefect.analysis import analyse
from codedefect.arrays import Floats
from codedefect.cache import Cache
from codedefect.errors import RunError
from codedefect.files.find import sort_out
from codedefect.files.revision import commit_kinds
from codedefect.files.text import source_text
from codedefect.git import Blobs, is_shallow, tree_blobs
from codedefect.grading import BUDGETS, interval, share_read
from codedefect.graph import Graph
from codedefect.history.dates import with_repaired_dates
from codedefect.history.fixes import fix_test
from codedefect.history.labels import Future, shares_of
from codedefect.history.log import YEAR, Commit, main_line, read_commits, read_file_changes
from codedefect.history.repository import DEEPEN
from codedefect.history.trace import Versions
from codedefect.languages import language_in
from codedefect.results import ScoredFile, Skipped
from codedefect.scanner import Scanner
from codedefect.unit import Unit
from codedefect.worker import in_order

LEAST_FIXES = 20
"""With fewer, an interval spans nearly everything."""
OURS = "codedefect"
_Fix = dict[tuple[str, int], float]  # its shares, by path and unit


class Share(NamedTuple):
    """Of the fixes, with a 95% interval."""

    value: float
    low: float
    high: float


class Grade(NamedTuple):
    ranking: str
    caught: list[Share]  # for each of BUDGETS
    behind: Share  # how much more codedefect's ranking met, at the first budget


@dataclass(frozen=True)
class Backtest:
    base: Commit
    until: int  # the time up to which fixes count
    files: int
    lines: int
    fixes: int
    grades: list[Grade]  # codedefect's first; none if there are too few fixes
    skipped: list[Skipped]
    note: str  # what the history lacked


def backtest(scanner: Scanner, months: int) -> Backtest:
    """Everything is read from git's objects, so the work tree plays no part."""
    project = scanner.project
    if not (head := scanner.head()):
        raise RunError(f"a backtest needs history: {project.no_git or 'there is no commit yet'}")
    commits = with_repaired_dates(read_commits(project.root, head))
    now = commits[0].time
    base = next((commit for commit in main_line(commits) if commit.time <= now - months * YEAR // 12), None)
    if base is None:
        advice = f"in this shallow clone; {DEEPEN}" if is_shallow(project.root) else "here; try fewer --months"
        raise RunError(f"history does not reach back {months} months {advice}")
    tree, history = tree_blobs(project.root, base.hash), scanner.history_at(base.hash)
    found = sort_out(project, filter(project.covers, tree), scanner.config, tree)
    tasks = [task._replace(history=history.of(task.path)) for task in found.tasks]
    files, skipped = scanner.score(history, tasks)[0]
    fixes = _fixes_after(scanner, commits, base, {path: tree[path] for path in files})
    return Backtest(
        base,
        until=min(now, base.time + YEAR),
        files=len(files),
        lines=sum(int(file.units[0].metrics["lines"]) for file in files.values()),
        fixes=len(fixes),
        grades=_grades(files, fixes) if len(fixes) >= LEAST_FIXES else [],
        skipped=in_order(found.skipped | skipped),
        note=history.state.note,
    )


def _fixes_after(scanner: Scanner, commits: Sequence[Commit], base: Commit, tree: Mapping[str, str]) -> list[_Fix]:
    root = scanner.project.root
    # A branch that lands within the year may have begun before it.
    recent = [commit for commit in commits if commit.parents and commit.time >= base.time - YEAR]
    with closing(Cache(scanner.cache)) as stored:
        changed = read_file_changes(root, recent, stored, scanner.jobs)
    future = Future(
        commits, changed, commit_kinds(root, tree_blobs(root, commits[0].hash)), fix_test(scanner.config.fix_pattern)
    )
    with closing(Blobs(root)) as blobs:

        @cache
        def graph_of(path: str) -> Graph:
            source = source_text(blobs.read(tree[path]) or b"")
            return analyse(source, language_in(path, source), scanner.config.include_tests).graph

        fixes = []
        for places in future.fixes_after(base, tree, Versions(blobs, remembered_diffs=100)):
            fix: _Fix = {}
            for (path, node), share in shares_of(places, graph_of).items():
                unit = path, int(graph_of(path).unit[node])
                fix[unit] = fix.get(unit, 0) + share
            fixes.append(fix)
    return list(filter(None, fixes))


def _grades(files: Mapping[str, ScoredFile], fixes: Sequence[_Fix]) -> list[Grade]:
    """Whole functions are read at a time, and the lines outside functions take their file's place in the order."""
    units = {(path, number): unit for path, file in files.items() for number, unit in enumerate(file.units)}
    row_of = {key: row for row, key in enumerate(units)}
    lines = np.array([count for file in files.values() for count in _own_lines(file.units)], float)
    holders = [units[path, 0] for path, _ in units]
    scores: dict[str, list[float]] = {
        OURS: [unit.density for unit in units.values()],
        "size": [file.metrics["lines"] for file in holders],
        "churn": [(file.history or {}).get("changes_last_year", 0) for file in holders],
        "past fixes": [(file.history or {}).get("fixes_last_year", 0) for file in holders],
    }

    def met(score: Sequence[float], budget: float) -> Floats:
        read = share_read(np.array(score, float), lines, budget)
        return np.array([sum(read[row_of[unit]] * share for unit, share in fix.items()) for fix in fixes])

    caught = {name: [met(score, budget) for budget in BUDGETS] for name, score in scores.items()}
    return [Grade(name, list(map(_share, each)), _share(caught[OURS][0] - each[0])) for name, each in caught.items()]


def _own_lines(units: Sequence[Unit]) -> list[float]:
    whole, *functions = (unit.metrics["lines"] for unit in units)
    return [max(whole - sum(functions), 0), *functions]


def _share(of_fixes: Floats) -> Share:
    return Share(*(round(float(value), 4) for value in (of_fixes.mean(), *interval(of_fixes))))
