"""`OpenProject`, the project and settings that every pipeline takes as input, and the function that creates one."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from codedefect.base.cache import Cache, default_cache_path
from codedefect.base.git import resolve_commit
from codedefect.workers.pool import Progress, usable_cores
from codedefect.workspace.config import NO_FLAGS, Config, ConfigFlags
from codedefect.workspace.config_files import config_at, load_config
from codedefect.workspace.project import Project
from codedefect.workspace.revisions import WORK_TREE, Revision, read_setting_file, settings_revision

if TYPE_CHECKING:
    from codedefect.checks.baseline import Baseline
    from codedefect.history.reader import History

_MAX_HISTORIES = 4


@dataclass(frozen=True)
class OpenProject:
    """A project with its config and run options, which can be reused for any number of scans.

    It keeps the histories of the last few commits it was asked about in memory. Files are read afresh for each scan.
    """

    project: Project
    config: Config
    named_baseline: Path | None = None  # overrides the baseline file named in the config
    weights: Path | None = None  # overrides the weights that ship with codedefect
    use_history: bool = True
    cache: Path | None = None
    jobs: int = 1
    progress: Progress = lambda done, total: None
    flags: ConfigFlags = NO_FLAGS  # already applied to `config`
    _histories: dict[str, History] = field(default_factory=dict, repr=False)  # by commit

    @property
    def root(self) -> Path:
        return self.project.root

    @property
    def baseline_path(self) -> Path:
        return self.named_baseline or self.config.baseline_in(self.root)

    @property
    def has_baseline_inside(self) -> bool:
        return self.baseline_path.resolve().is_relative_to(self.root)

    def with_targets(self, project: Project) -> OpenProject:
        """Return a copy that targets other paths in the same project. Both share the histories held in memory."""
        return replace(self, project=project)

    def with_config_of(self, commit: str) -> OpenProject:
        """Return a copy with the config that a commit has, unless the user named a config file."""
        return (
            self if self.config.is_named else replace(self, config=config_at(self.root, commit).with_flags(self.flags))
        )

    def head(self) -> str:
        """Return HEAD's commit hash, or an empty string without git or before the first commit."""
        return "" if self.project.why_no_git else resolve_commit(self.root, "HEAD")

    def baseline(self, revision: Revision = WORK_TREE) -> Baseline | None:
        """Read the baseline of a revision, or return None if it has none. One that the user named must exist.

        A baseline outside the project belongs to every revision.
        """
        from codedefect.checks.baseline import read_baseline

        path = self.baseline_path
        if revision != WORK_TREE and self.has_baseline_inside:
            if (content := read_setting_file(self.root, revision, path)) is not None:
                return read_baseline(path, content)
            if path.exists():
                return None
        return read_baseline(path) if self.named_baseline or path.exists() else None

    def baseline_of(self, commit: str) -> Baseline | None:
        if not self.has_baseline_inside:
            return self.baseline()
        return self.baseline(settings_revision(self.root, commit, self.baseline_path)) if commit else None

    def history_at(self, commit: str) -> History:
        """Return the history up to `commit`, or an empty one if history is turned off or there is no commit."""
        # Imported late, since `metrics` and `classify` open a project too, and need no history.
        from codedefect.history.reader import no_history, read_history

        if not self.use_history:
            return no_history()
        if not commit:
            return no_history(self.project.why_no_git or "there is no commit yet")
        history = self._histories.pop(commit, None)
        if not (history and history.is_complete):  # an incomplete clone may have been deepened since
            history = read_history(self.root, commit, self.config, Cache(self.cache), self.jobs)
        self._histories[commit] = history
        if len(self._histories) > _MAX_HISTORIES:
            del self._histories[next(iter(self._histories))]
        return history


def open_project(
    project: Project,
    revision: Revision = WORK_TREE,
    *,
    config_file: Path | None = None,
    flags: ConfigFlags = NO_FLAGS,
    baseline: Path | None = None,
    weights: Path | None = None,
    use_history: bool = True,
    use_cache: bool = True,
    jobs: int | None = None,
    progress: Progress = lambda done, total: None,
) -> OpenProject:
    """Read a project's config, as it is in `revision`. The command line and the Python API both start here."""
    config = load_config(project, config_file, revision).with_flags(flags)
    cache = default_cache_path() if use_cache else None
    return OpenProject(project, config, baseline, weights, use_history, cache, jobs or usable_cores(), progress, flags)
