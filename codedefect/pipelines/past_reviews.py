"""Review a sample of a repository's past changes, and grade the reviews against the fixes that followed."""

import random
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from codedefect.base.cache import Cache
from codedefect.base.durations import YEAR
from codedefect.base.git import present_objects
from codedefect.history.log import Commit, main_line
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.reviewing import review_model
from codedefect.review.grading import Outcome, change_auc, fixes_met
from codedefect.review.labels import PastChange
from codedefect.review.line_features import AddedCode
from codedefect.review.line_inputs import line_lengths
from codedefect.review.replay import Replay
from codedefect.review.reviewer import Reviewer

MIN_CHANGES, _SAMPLE = 10, 40
"""The fewest and the most changes to review, both of those that needed a fix and of those that did not."""


class ReviewGrade(NamedTuple):
    """How well one way of reviewing did: codedefect's, or large changes and long lines first."""

    name: str
    auc: float
    met: float | None  # None if no change with a fix was large enough to grade the order of reading


class ReviewGrades(NamedTuple):
    changes: int = 0  # that wrote code
    fixed: int = 0  # how many of them needed a fix
    reviewed: int = 0
    mean_risk: float | None = None
    grades: Sequence[ReviewGrade] = ()  # codedefect's comes first; empty if there are too few changes


def grade_reviews(opened: OpenProject, commits: Sequence[Commit], base: Commit) -> ReviewGrades:
    """Grade the reviews of the main line's changes in the year up to `base`. `commits` starts at the head."""
    main = [each for each in main_line(commits) if each.parents and abs(each.time - base.time) < YEAR][::-1]
    if not main or present_objects(opened.root) is not None:
        return ReviewGrades()
    with (
        closing(Cache(opened.cache)) as cache,
        closing(Replay(opened.project, opened.config, commits, main, cache)) as replay,
    ):
        changes = replay.changes(base.time)
        groups = [[change for change in changes if bool(change.fixes) == is_fixed] for is_fixed in (True, False)]
        counts = ReviewGrades(len(changes), len(groups[0]))
        if min(map(len, groups)) < MIN_CHANGES:
            return counts
        drawn = {
            change.commit.hash: (change, max(len(group) / _SAMPLE, 1))
            for group in groups
            for change in random.Random(0).sample(group, min(len(group), _SAMPLE))
        }
        outcomes = [
            _outcome(opened, added, *drawn[commit])
            for commit, added in replay.added_code(dict.fromkeys(drawn, True))
            if added
        ]
    if not outcomes:
        return counts
    grades = [_grade("codedefect", outcomes), _grade("size", [outcome.by_size() for outcome in outcomes])]
    mean_risk = np.average([each.risk for each in outcomes], weights=[each.weight for each in outcomes])
    return counts._replace(reviewed=len(outcomes), mean_risk=round(float(mean_risk), 4), grades=grades)


def _outcome(opened: OpenProject, added: Sequence[AddedCode], change: PastChange, weight: float) -> Outcome:
    reviewer = Reviewer(review_model(opened), change.size, None)
    for code in added:
        reviewer.add(code)
    review = reviewer.review([])
    assert review
    density = {(x.path, line): x.density for x in review.spots for line in range(x.start_line, x.end_line + 1)}
    places = [(code.file.entry.path, line) for code in added for line in code.numbers.tolist()]
    lengths = np.concatenate([line_lengths(code.table) for code in added])
    fixes = [change.fixes.get(place, 0) for place in places]
    return Outcome(review.risk, np.array([density[place] for place in places]), lengths, np.array(fixes), weight)


def _grade(name: str, outcomes: Sequence[Outcome]) -> ReviewGrade:
    met = fixes_met(outcomes)
    return ReviewGrade(name, round(change_auc(outcomes), 4), met and round(met, 4))
