"""The stage of a scan that reads the coverage reports, and adds what they say to the scored files."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from codedefect.base.wording import listed
from codedefect.coverage.weighing import statements_run, with_coverage
from codedefect.pipelines.coverage_reports import LineStates, read_line_states
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles
from codedefect.records.review import Review, Spot
from codedefect.records.scan import ScoredFile
from codedefect.workers.background import in_background
from codedefect.workspace.revisions import Revision


@contextmanager
def reading_coverage(opened: OpenProject, revision: Revision) -> Iterator[Callable[[ScoredFiles], ScoredFiles]]:
    """Read the reports in a second process, and provide a function that adds them to all the scored targets."""
    if not opened.config.has_coverage:
        yield lambda scored: scored
        return
    with in_background(partial(read_line_states, opened, revision), opened.jobs) as line_states:
        yield lambda scored: _covered(scored, line_states())


def cover(opened: OpenProject, scored: ScoredFiles, revision: Revision) -> ScoredFiles:
    """Return the scored files with their coverage."""
    if not opened.config.has_coverage:
        return scored
    return _covered(scored, read_line_states(opened, revision, [task.entry for task in scored.tasks]))


def _covered(scored: ScoredFiles, found: LineStates) -> ScoredFiles:
    """A file that no report speaks of stays as it is."""
    paths = [path for path in found.by_path if path in scored.files]
    covered = with_coverage([scored.files[path] for path in paths], [found.by_path[path] for path in paths])
    uses = [use._replace(outdated=tuple(x for x in use.outdated if x[0] in scored.files)) for use in found.uses]
    return scored._replace(files=scored.files | dict(zip(paths, covered, strict=True)), coverage=uses)


def with_untested_spots(review: Review, files: Mapping[str, ScoredFile]) -> Review:
    """Return the review, saying of each spot which of its lines no test runs."""
    by_path = {path: statements_run(files[path]) for path in {spot.path for spot in review.spots}}

    def marked(spot: Spot) -> Spot:
        is_run = {line: by_path[spot.path].get(line) for line in range(spot.start_line, spot.end_line + 1)}
        missed = [str(line) for line in is_run if is_run[line] is False]
        which = f"line{'s' * (len(missed) > 1)} {listed(missed)}" if any(is_run.values()) else "it"
        return spot._replace(reasons=[*spot.reasons, f"no test runs {which}"]) if missed else spot

    return review._replace(spots=list(map(marked, review.spots)))
