"""Build a `Trend` from git's objects alone. It needs no weights, and a forecast has no part in it.

Fresh code gets fixes, so even a good refactoring raises a file's risk. The trend therefore measures the code itself.
"""

from collections.abc import Iterator, Mapping

from codedefect.base.errors import RunError
from codedefect.checks.matching import Key, key_of
from codedefect.checks.versions import bare_versions
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.trend.activity import read_activity
from codedefect.pipelines.trend.causes import cause_of
from codedefect.pipelines.trend.folders import busier_folders, folder_moves
from codedefect.pipelines.trend.lineages import Run, complexity, follow
from codedefect.pipelines.trend.snapshots import Snapshot, code_state, finding_count, read_snapshots
from codedefect.records.scan import sorted_skips
from codedefect.records.trend import FunctionMove, Quarter, Trend

_Candidate = tuple[Run, Key, int, int]  # a run, and its function's key, line and complexity today


def trend(opened: OpenProject, quarters: int, top: int) -> Trend:
    """Return the last `quarters` up to HEAD, with the `top` functions and folders of each list, or all for 0."""
    if not (head := opened.head()):
        raise RunError(f"a trend needs git's history: {opened.project.why_no_git or 'there is no commit yet'}")
    activity = read_activity(opened, head, quarters)
    periods = activity.periods
    commits = [activity.base, *(period.commit for period in periods)]
    snapshots, skipped = read_snapshots(opened, commits, activity.former_paths)
    runs, later_paths = follow(snapshots)
    candidates = sorted(_lasting_runs(runs, snapshots[-1]), key=lambda each: (-abs(each[0].difference), each[1]))
    folders = folder_moves(snapshots[0], snapshots[-1], later_paths)

    def function_moves(is_worse: bool) -> Iterator[FunctionMove]:
        chosen = [each for each in candidates if (each[0].difference > 0) == is_worse]
        for run, (path, name, _), line, now in chosen[: top or None]:
            when = periods[run.start].name, periods[run.end - 1].name
            changes, cause = cause_of(opened, run, commits, activity.commits)
            parts = sorted(((part.name, complexity(part)) for part in run.sure_parts()), key=lambda part: -part[1])
            yield FunctionMove(path, name, line, *when, run.before or None, run.after, now, parts, changes, cause)

    return Trend(
        time=activity.time,
        quarters=[
            Quarter(
                period.name,
                len(period.changes) if activity.is_whole else None,
                sum(change.is_fix for change, _ in period.changes) if activity.is_whole else None,
                period.commit,
                code_state(snapshot.values()),
                finding_count(snapshot, opened.config),
            )
            for period, snapshot in zip(periods, snapshots[1:], strict=True)
        ],
        better_functions=list(function_moves(is_worse=False)),
        worse_functions=list(function_moves(is_worse=True)),
        better_folders=[x for x in folders if x.after.complex_lines < x.before.complex_lines][: top or None],
        worse_folders=[x for x in folders if x.after.complex_lines > x.before.complex_lines][: top or None],
        busier_folders=busier_folders(activity, snapshots[-1], later_paths)[: top or None] if activity.is_whole else [],
        notes=activity.notes,
        skipped=sorted_skips(skipped),
    )


def _lasting_runs(runs: Mapping[Key, list[Run]], today: Snapshot) -> Iterator[_Candidate]:
    for path in {path for (path, _, _), own in runs.items() if own}:
        rows = today[path].rows[["name_line", "cyclomatic"]].tolist()
        for unit, (line, now) in zip(bare_versions(today[path].table(path)), rows, strict=True):
            yield from ((run, key_of(unit), line, now) for run in runs.get(key_of(unit), ()) if run.still_holds(now))
