"""The click options that several commands share, and `Options`, which opens a project from their values."""

import atexit
import gc
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from codedefect.base.errors import RunError
from codedefect.cli.output import check_output_path

if TYPE_CHECKING:
    from codedefect.pipelines.open_project import OpenProject
    from codedefect.records.levels import Level
    from codedefect.workspace.project import Project
    from codedefect.workspace.revisions import Revision

Command = Callable[..., Any]
FILE = click.Path(path_type=Path, dir_okay=False, readable=False)
_REPORT_SUFFIXES = ".info", ".lcov", ".xml", ".json", ".out"


def complete_rule(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """Return shell completions for the last id in a comma-separated list of built-in rules."""
    from codedefect.records.rules import built_in_rules

    before, comma, last = typed.rpartition(",")
    return [before + comma + rule_id for rule_id in built_in_rules() if rule_id.startswith(last)]


config_option = click.option("--config", type=FILE, help="Read settings from this file only.")
select_option = click.option(
    "--select",
    multiple=True,
    metavar="IDS",
    shell_complete=complete_rule,
    help="Apply only these rules, parted by commas.",
)
output_option = click.option(
    "--output", type=FILE, callback=check_output_path, help="Write the report here and not to stdout."
)
tests_option = click.option("--include-tests", is_flag=True, help="Take in tests too.")
history_option = click.option("--no-history", is_flag=True, help="Score the code alone, without git's history.")
cache_option = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
coverage_option = click.option(
    "--coverage",
    multiple=True,
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="A test coverage report: lcov, Cobertura, JaCoCo, coverage.py's JSON or Go's. Can be repeated.",
)
weights_option = click.option(
    "--weights", type=click.Path(path_type=Path), metavar="DIR", help="Use what codedefect-train wrote."
)


def _combined(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combine click decorators into one, which keeps their order in `--help`."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


file_options = _combined(
    click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False)),
    config_option,
    click.option("--exclude", multiple=True, metavar="GLOB", help="Also leave out these files. Can be repeated."),
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes to use.  [default: one for each core]"),
)
scanning_options = _combined(
    file_options,
    tests_option,
    click.option("--baseline", type=FILE, help="The file of accepted findings.  [default: .codedefect-baseline.json]"),
    history_option,
    cache_option,
    weights_option,
)


@dataclass(frozen=True)
class Options:
    """The values of the shared options. A command that lacks an option gets its default."""

    paths: Sequence[Path] = ()
    config: Path | None = None
    exclude: Sequence[str] = ()
    jobs: int | None = None
    baseline: Path | None = None
    include_tests: bool = False
    no_history: bool = False
    no_cache: bool = False
    weights: Path | None = None
    select: Sequence[str] = ()
    fail_on: Level | None = None
    coverage: Sequence[Path] = ()

    def project(self) -> Project:
        """Tune the process for scanning, and find the project.

        Call this before importing a pipeline, because numpy reads OPENBLAS_NUM_THREADS when it is imported.
        """
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here multiplies matrices in numpy
        gc.set_threshold(1_000_000)  # a scan creates many objects but almost no reference cycles
        atexit.register(gc.freeze)  # skips the garbage collection that Python runs at exit
        from codedefect.workspace.project import find_project

        for path in self.paths if self.coverage else ():
            if path.suffix in _REPORT_SUFFIXES and path.is_file():  # as from a pattern that the shell expanded
                raise RunError(f"{path} is given as a path to scan; put --coverage before each report")
        return find_project(self.paths)

    def open(
        self, progress: Callable[[int, int], None], project: Project | None = None, revision: Revision | None = None
    ) -> OpenProject:
        """Open the project, by default the one that holds the paths, with the config of `revision` or the work tree."""
        project = project or self.project()
        from codedefect.pipelines.open_project import open_project
        from codedefect.workspace.config import ConfigFlags
        from codedefect.workspace.revisions import WORK_TREE

        select = " ".join(self.select).replace(",", " ").split()
        return open_project(
            project,
            revision or WORK_TREE,
            config_file=self.config,
            flags=ConfigFlags(select, self.exclude, self.include_tests, self.fail_on, self.coverage),
            baseline=self.baseline,
            weights=self.weights,
            use_history=not self.no_history,
            use_cache=not self.no_cache,
            jobs=self.jobs,
            progress=progress,
        )
