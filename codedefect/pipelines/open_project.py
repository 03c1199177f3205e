"""`OpenProject`, the project and settings that every pipeline takes as input, and the function that creates one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from codedefect.base.cache import Cache, default_cache_path
from codedefect.base.git import resolve_commit
from codedefect.workers.pool import Progress, usable_cores
from codedefect.workspace.config import NO_FLAGS, Config, ConfigFlags
from codedefect.workspace.config_files import load_config
from codedefect.workspace.project import Project, find_project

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
    _histories: dict[str, "History"] = field(default_factory=dict, repr=False)  # by commit

    @property
    def root(self) -> Path:
        return self.project.root

    @property
    def baseline_path(self) -> Path:
        return self.named_baseline or self.config.baseline_in(self.root)

    def with_targets(self, project: Project) -> "OpenProject":
        """Return a copy that targets other paths in the same project. Both share the histories held in memory."""
        return replace(self, project=project)

    def head(self) -> str:
        """Return HEAD's commit hash, or an empty string without git or before the first commit."""
        return "" if self.project.why_no_git else resolve_commit(self.root, "HEAD")

    def baseline(self) -> "Baseline | None":
        """Read the baseline, or return None if there is none. A baseline that the user named must exist."""
        from codedefect.checks.baseline import read_baseline

        return read_baseline(self.baseline_path) if self.named_baseline or self.baseline_path.exists() else None

    def history_at(self, commit: str) -> "History":
        """Return the history up to `commit`, or an empty one if history is turned off or there is no commit."""
        # Imported late, since `metrics` and `classify` open a project too, and need no history.
        from codedefect.history.fixes import fix_matcher
        from codedefect.history.reader import no_history, read_history

        if not self.use_history:
            return no_history()
        if not commit:
            return no_history(self.project.why_no_git or "there is no commit yet")
        history = self._histories.pop(commit, None)
        if not (history and history.is_complete):  # an incomplete clone may have been deepened since
            history = read_history(
                self.root, commit, fix_matcher(self.config.fix_pattern), Cache(self.cache), self.jobs
            )
        self._histories[commit] = history
        if len(self._histories) > _MAX_HISTORIES:
            del self._histories[next(iter(self._histories))]
        return history


def open_project(
    paths: Sequence[Path],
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
    """Find the project that holds `paths`, and read its config. The command line and the Python API both start here."""
    project = find_project(paths)
    config = load_config(project, config_file).with_flags(flags)
    cache = default_cache_path() if use_cache else None
    return OpenProject(project, config, baseline, weights, use_history, cache, jobs or usable_cores(), progress)
