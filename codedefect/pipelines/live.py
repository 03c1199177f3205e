"""Keep a project's scores in memory and up to date, to answer a coding agent's questions."""

import os
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from codedefect.base.errors import RunError
from codedefect.base.git import is_shallow
from codedefect.copies.codebase import Codebase
from codedefect.copies.twins import Twin, twins
from codedefect.pipelines.change import scan_change_for_hook
from codedefect.pipelines.checking import assemble_scan
from codedefect.pipelines.explain.explainer import explain_task
from codedefect.pipelines.explain.record import Explanation
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles, load_history, score_tasks, tasks_with_history
from codedefect.records.rules import FORGOTTEN_RENAMES
from codedefect.records.scan import Scan
from codedefect.workspace.changes import change_since
from codedefect.workspace.project import is_within
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import WORK_TREE
from codedefect.workspace.selection import find_files, select_files
from codedefect.workspace.stamps import Stamp, file_stamps

_DIFFED_FIXES, _MAX_REASONS = 4, 3


class Story(NamedTuple):
    """What to know about a function or a file before editing it."""

    explanation: Explanation
    twins: list[Twin]


class LiveProject:
    """Each answer first looks for edits and commits, and scores again only what they changed. Not thread-safe."""

    def __init__(self, open_project: Callable[[], OpenProject]) -> None:
        self._open = open_project
        self._opened = open_project()
        self._stamps: dict[str, Stamp] = {}
        self._commits = "", False  # HEAD, and whether the clone is shallow
        self._scored: ScoredFiles | None = None
        self._edited: set[str] = set()  # of the scored files, since they were scored
        self._review: Scan | None = None

    @property
    def root(self) -> Path:
        return self._opened.root

    def ranking(self, path: str) -> Scan:
        """Return the scores of the files under a path."""
        scored, target = self._current_scores(), self._relative(path)
        files = {name: file for name, file in scored.files.items() if is_within(name, target)}
        if not files:
            raise RunError(self._why_unscored(scored, target))
        return assemble_scan(self._opened, scored._replace(files=files), [], None, {})

    def story(self, path: str, wanted: str) -> Story:
        """Return the story of a file, or of the function in it that `wanted` names or gives a line of."""
        scored, target = self._current_scores(), self._relative(path)
        if target not in scored.files and (place := re.fullmatch(r"(.+?):(\d+)(?::\d+)?", target)):
            target, wanted = place[1], wanted or place[2]
        if target not in scored.files:
            raise RunError(self._why_unscored(scored, target))
        tasks = {task.path: task for task in scored.tasks}
        found = explain_task(self._opened, scored.history, tasks[target], wanted, _DIFFED_FIXES)
        partners = {name: each for name, each in found.partners.items() if self._opened.project.covers(name)}
        with closing(FileReader(self.root)) as reader:
            code = Codebase(
                {name: file.indexed for name, file in scored.files.items()},
                lambda name: reader.source(tasks[name].entry),
                lambda name: (scored.files[name].units.text.names, scored.files[name].units.rows),
            )
            copies = twins(code, target, found.unit.start_line, found.unit.end_line)
        return Story(replace(found, partners=partners), copies)

    def review(self) -> Scan:
        """Return the review of all that is not committed yet, staged or not."""
        self._follow_changes()
        if not self._commits[0]:
            raise RunError(f"there is no commit to compare with: {self._opened.project.why_no_git or 'make one first'}")
        self._review = self._review or scan_change_for_hook(self._opened, change_since(self._opened.project, "HEAD"))
        return self._review

    def _relative(self, path: str) -> str:
        """Return a path from the root, for one that is absolute or already so. One outside the project is refused."""
        root = self._opened.root
        resolved = Path(os.path.realpath(root / path.replace("\0", "")))
        if not resolved.is_relative_to(root):
            raise RunError(f"{path} lies outside the project")
        return resolved.relative_to(root).as_posix()

    def _why_unscored(self, scored: ScoredFiles, target: str) -> str:
        if target in scored.skipped:
            return f"{target} is not scored: {scored.skipped[target]}"
        if any(is_within(path, target) for path in scored.files):
            return f"{target} is a folder; give one file"
        if reasons := sorted({reason for path, reason in scored.skipped.items() if is_within(path, target)}):
            return f"no file in {target} is scored: {', '.join(reasons[:_MAX_REASONS])}"
        project = self._opened.project
        if not project.covers(target) and not any(is_within(folder, target) for folder in project.targets):
            return f"{target} lies outside {min(project.targets)}, the folder that this server was started for"
        if any(is_within(path, target) for path in self._stamps):
            return f"{target} is not source code"
        named = [path for path in scored.files if path.endswith(f"/{target}")]
        hint = "".join(f"; did you mean {path}?" for path in (named or get_close_matches(target, scored.files, 1))[:1])
        return f"{target} is missing or ignored; paths start at {self.root}{hint}"

    def _follow_changes(self) -> None:
        """Forget what the edits and commits since the last answer have outdated."""
        if self._opened.project.why_no_git and not (fresh := self._open()).project.why_no_git:
            self._opened, self._scored = fresh, None
        opened = self._opened
        stamps = file_stamps(opened.project)
        commits = opened.head(), is_shallow(opened.root)
        edited = {path for path, _ in stamps.items() ^ self._stamps.items()}
        if edited or commits != self._commits:
            self._review = None
            known = self._scored.files.keys() & stamps.keys() if self._scored else set()
            if edited <= known and commits == self._commits:
                self._edited |= edited
            else:  # any other file can change the settings, or which files count as tests or as vendored
                self._scored, fresh = None, self._open()
                self._opened = opened if (fresh.config, fresh.project) == (opened.config, opened.project) else fresh
        self._stamps, self._commits = stamps, commits

    def _current_scores(self) -> ScoredFiles:
        self._follow_changes()
        if self._scored is None or self._edited:
            self._scored, self._edited = self._score(self._scored), set()
        return self._scored

    def _score(self, earlier: ScoredFiles | None) -> ScoredFiles:
        """Score the edited files and keep the `earlier` scores of the rest, or else score all."""
        opened = self._opened
        history = earlier.history if earlier else load_history(opened, opened.head())
        project, config = opened.project, opened.config
        selection = select_files(project, self._edited, config) if earlier else find_files(project, config)
        tasks = tasks_with_history(opened, selection.entries, history, WORK_TREE)
        scored = score_tasks(opened, history, tasks, config.copy_metrics(is_change=False) | {FORGOTTEN_RENAMES})
        skipped = selection.skipped | scored.skipped
        if not earlier:
            return scored._replace(skipped=skipped)
        files = {path: file for path, file in (earlier.files | scored.files).items() if path not in skipped}
        tasks = list({task.path: task for task in (*earlier.tasks, *tasks)}.values())
        return earlier._replace(tasks=tasks, files=files, skipped=earlier.skipped | skipped)
