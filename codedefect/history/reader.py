"""Read a repository's git history into a `HistoryIndex`, coping with shallow and partial clones."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from codedefect.base.cache import Cache
from codedefect.base.durations import DAY
from codedefect.base.git import UNSHALLOW_ADVICE, GitError, is_shallow, present_objects, replace_refs, tree_blobs
from codedefect.history.dates import date_warning, repaired_times, with_repaired_dates
from codedefect.history.fixes import fix_matcher, remembering, states_fix
from codedefect.history.index import MAX_LOOKBACK, Edit, FileHistory, HistoryIndex
from codedefect.history.log import Commit, ignored_commits, main_line_times, read_commits, read_file_changes
from codedefect.history.product import ProductFiles
from codedefect.records.authors import Person
from codedefect.records.scan import HistoryState
from codedefect.workspace.config import Config
from codedefect.workspace.diffs import FileChanges

MIN_SHALLOW_SPAN = 30 * DAY
"""A shallow clone with less history is scored without any, as it would make the whole repository look inactive."""
_DATES_TO_CHECK = 100  # how many of a commit's first parents are read to check its own date
_SUSPICIOUS_GAP = 180 * DAY
_NO_FIXES_NOTE = (
    "next to no commit message reads as a bug fix, so the ranking rests on the code and its changes, and assumes a "
    "usual share of fixes: set `fix-pattern` to how your team marks them"
)


@dataclass(frozen=True)
class History:
    """A repository's history index, if there is one, and how complete it is."""

    state: HistoryState
    index: HistoryIndex | None = None
    present: frozenset[str] | None = None  # the ids of the objects that a partial clone has; None for other clones
    replace_refs: str = ""  # the objects that `git replace` has swapped

    @property
    def is_complete(self) -> bool:
        return self.state.state == "full" and self.present is None

    def of(self, path: str) -> FileHistory | None:
        """Return the history of the file at `path`, or None if there is no index."""
        if self.index is None:
            return None
        history = self.index.history_of(path)
        return history if self.present is None else history._replace(edits=list(map(self._readable, history.edits)))

    def editors(self, file: FileHistory | None) -> list[Person | None]:
        """Return who made each of a file's edits. None stands for a bot, or for an edit that does not count."""
        return [self.index.people.get(edit.author) for edit in file.edits] if self.index and file else []

    def _readable(self, edit: Edit) -> Edit:
        """Return the edit with "" in place of each blob that the partial clone lacks.

        Asking git for such a blob would fail, and slowly.
        """
        new, *old = (blob if blob in (self.present or ()) else "" for blob in (edit.new, *edit.old))
        return edit._replace(new=new, old=tuple(old))


def no_history(cause: str = "") -> History:
    """Return an empty history. A `cause` becomes a note in the report."""
    return History(HistoryState("none", note=cause and f"scored without history: {cause}"))


def read_history(root: Path, head: str, config: Config, cache: Cache, jobs: int) -> History:
    """Read the history up to `head`, and close the cache. If git fails, return an empty history that says why."""
    try:
        return _read(root, head, config, cache, jobs)
    except GitError as error:
        return no_history(str(error))
    finally:
        cache.close()


def _read(root: Path, head: str, config: Config, cache: Cache, jobs: int) -> History:
    is_cut, replaced = is_shallow(root), replace_refs(root)
    given = recent_commits(root, head, Cache() if is_cut or replaced else cache)
    repaired = with_repaired_dates(given)
    now, commits = repaired[0].time, within_lookback(repaired)
    span = now - min(commit.time for commit in commits)
    # The oldest commits of a shallow clone appear to add every file, so their changed files are not read.
    cut = {commit.hash for commit in commits if not commit.parents} if is_cut else set()
    if cut and span < MIN_SHALLOW_SPAN:
        note = f"scored without history, which is cut off in this shallow clone: {UNSHALLOW_ADVICE}"
        return History(HistoryState("shallow", head, now, note))
    files = read_file_changes(root, [commit for commit in commits if commit.hash not in cut], cache, jobs)
    index = build_index(root, commits, files, config, cache)
    present = present_objects(root)
    notes = [date_warning(given, repaired)]
    if index.lacks_fixes:
        notes.append(_NO_FIXES_NOTE)
    if cut:
        notes.append(f"history is cut off after {span // DAY} days in this shallow clone: {UNSHALLOW_ADVICE}")
    elif present and any(old not in present for edits in index.edits.values() for edit in edits for old in edit.old):
        notes.append("this partial clone lacks old versions of files, so their history does not reach every function")
    state = HistoryState("shallow" if cut else "full", head, now, "; ".join(filter(None, notes)))
    return History(state, index, present, replaced)


def within_lookback(commits: Sequence[Commit], lookback: int = MAX_LOOKBACK) -> list[Commit]:
    """Return the commits that are at most `lookback` seconds older than the first, which is the head."""
    return [commit for commit in commits if commit.time >= commits[0].time - lookback]


def build_index(
    root: Path, commits: Sequence[Commit], files: FileChanges, config: Config, cache: Cache
) -> HistoryIndex:
    """Build the index as of the first of `commits`. `files` may also hold later commits, which are ignored."""
    head = commits[0].hash
    with (
        closing(ProductFiles(root, tree_blobs(root, head), config, cache)) as product,
        remembering(fix_matcher(config.fix_pattern), cache, f"fixes {root} {config.fix_pattern!r}") as is_fix,
    ):
        is_sure = states_fix if config.fix_pattern is None else lambda subject: True
        return HistoryIndex(commits, files, product, is_fix, ignored_commits(root, head), is_sure)


def recent_commits(root: Path, head: str, cache: Cache, lookback: int = MAX_LOOKBACK) -> list[Commit]:
    """Return at least the commits within `lookback` seconds of the head.

    Git stops at the first commit that is too old. If that one is far older than its child, its date may be wrong. The
    dates behind it then show whether it hides newer commits, and if it does, the whole history is read.
    """
    since = repaired_times(main_line_times(root, head, _DATES_TO_CHECK))[-1] - lookback
    commits = read_commits(root, head, since)
    too_old = {commit.hash: commit.time for commit in commits if commit.time < since and commit.parents}
    suspects = {
        parent
        for commit in commits
        for parent in commit.parents
        if commit.time >= since and commit.time - too_old.get(parent, commit.time) > _SUSPICIOUS_GAP
    }
    hides_commits = any(_latest_time_behind(root, suspect, cache) >= since for suspect in suspects)
    return commits if commits and commits[0].hash == head and not hides_commits else read_commits(root, head)


def _latest_time_behind(root: Path, commit: str, cache: Cache) -> int:
    """Return the latest date among a commit and its nearest first parents."""
    if not (stored := cache.get(key := f"latest {commit}")):
        cache.put(key, stored := b"%d" % max(main_line_times(root, commit, _DATES_TO_CHECK)))
    return int(stored)
