"""The options that commands share, and the project or scanner that they describe."""

from __future__ import annotations

import atexit
import gc
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from codedefect.cli.output import refuse_inputs
from codedefect.errors import RunError

if TYPE_CHECKING:
    from codedefect.config import Config
    from codedefect.files.project import Project
    from codedefect.levels import Level
    from codedefect.scanner import Scanner

Command = Callable[..., Any]
FILE = click.Path(path_type=Path, dir_okay=False, readable=False)


def complete_rule(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from codedefect.checks.rule import built_in_rules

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
    "--output", type=FILE, callback=refuse_inputs, help="Write the report here and not to stdout."
)
tests_option = click.option("--include-tests", is_flag=True, help="Take in tests too.")
history_option = click.option("--no-history", is_flag=True, help="Score the code alone, without git's history.")
cache_option = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
weights_option = click.option(
    "--weights", type=click.Path(path_type=Path), metavar="DIR", help="Use what codedefect-train wrote."
)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


file_options = _together(
    click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False)),
    config_option,
    click.option("--exclude", multiple=True, metavar="GLOB", help="Also leave out these files. Can be repeated."),
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes to use.  [default: one for each core]"),
)
scanning_options = _together(
    file_options,
    tests_option,
    click.option("--baseline", type=FILE, help="The file of accepted findings.  [default: .codedefect-baseline.json]"),
    history_option,
    cache_option,
    weights_option,
)


@dataclass(frozen=True)
class FileOptions:
    paths: Sequence[Path]
    config: Path | None
    exclude: Sequence[str] = ()
    jobs: int | None = None

    @property
    def processes(self) -> int:
        from codedefect.pool import usable_cores

        return self.jobs or usable_cores()

    def project_and_config(
        self, include_tests: bool, select: Sequence[str] = (), fail_on: Level | None = None
    ) -> tuple[Project, Config]:
        # Nothing here multiplies matrices in numpy, and a scan makes many objects and next to no cycles.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)  # or Python looks for some on its way out
        from codedefect.config import load_config
        from codedefect.files.project import locate

        project = locate(self.paths)
        return project, load_config(project, self.config).with_flags(select, self.exclude, include_tests, fail_on)


@dataclass(frozen=True)
class Options(FileOptions):
    baseline: Path | None = None
    include_tests: bool = False
    no_history: bool = False
    no_cache: bool = False
    weights: Path | None = None
    select: Sequence[str] = ()
    fail_on: Level | None = None

    def baseline_path(self, project: Project, config: Config) -> Path:
        return self.baseline or config.baseline_in(project.root)

    def scanner(self, progress: Callable[[int, int], None], creating_baseline: bool = False) -> Scanner:
        select = " ".join(self.select).replace(",", " ").split()
        project, config = self.project_and_config(self.include_tests, select, self.fail_on)
        from codedefect.cache import default_path
        from codedefect.checks.baseline import read_baseline
        from codedefect.scanner import Scanner

        path = self.baseline_path(project, config)
        if creating_baseline and not path.exists() and _is_outside_sparse_checkout(project, path):
            raise RunError(f"{path} lies outside this sparse checkout; add it with `git sparse-checkout add`")
        is_expected = path.exists() or (self.baseline and not creating_baseline)
        return Scanner(
            project,
            config,
            baseline=read_baseline(path) if is_expected else None,
            weights=self.weights,
            use_history=not self.no_history,
            cache=None if self.no_cache else default_path(),
            jobs=self.processes,
            progress=progress,
        )


def _is_outside_sparse_checkout(project: Project, path: Path) -> bool:
    from codedefect.git import outside_sparse_checkout

    return not project.no_git and Path(os.path.relpath(path, project.root)).as_posix() in outside_sparse_checkout(
        project.root
    )
