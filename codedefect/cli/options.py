"""The options that every scanning command takes, and the scanner that they describe."""

from __future__ import annotations

import atexit
import gc
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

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
_SHARED = (
    click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False)),
    config_option,
    click.option("--baseline", type=FILE, help="The file of accepted findings.  [default: .codedefect-baseline.json]"),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Also leave out these files. Can be repeated."),
    click.option("--include-tests", is_flag=True, help="Rank tests too."),
    click.option("--no-history", is_flag=True, help="Score the code alone, without git's history."),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes to use.  [default: one for each core]"),
    click.option("--weights", type=click.Path(path_type=Path), metavar="DIR", help="Use what codedefect-train wrote."),
)


def scanning_options(command: Command) -> Command:
    for option in reversed(_SHARED):
        command = option(command)
    return command


@dataclass(frozen=True)
class Options:
    paths: Sequence[Path]
    config: Path | None
    baseline: Path | None
    exclude: Sequence[str]
    include_tests: bool
    no_history: bool
    no_cache: bool
    jobs: int | None
    weights: Path | None
    select: Sequence[str] = ()
    fail_on: Level | None = None

    def baseline_path(self, project: Project, config: Config) -> Path:
        return self.baseline or project.root / config.baseline

    def scanner(self, progress: Callable[[int, int], None], creating_baseline: bool = False) -> Scanner:
        # Nothing here multiplies matrices in numpy, and a scan makes many objects and next to no cycles.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)  # or Python looks for some on its way out
        from codedefect.cache import default_path
        from codedefect.checks.baseline import read_baseline
        from codedefect.config import load_config
        from codedefect.files.project import locate
        from codedefect.scanner import Scanner, usable_cores

        project = locate(self.paths)
        select = " ".join(self.select).replace(",", " ").split()
        config = load_config(project.root, self.config).with_flags(
            select, self.exclude, self.include_tests, self.fail_on
        )
        path = self.baseline_path(project, config)
        is_expected = path.exists() or (self.baseline and not creating_baseline)
        return Scanner(
            project,
            config,
            baseline=read_baseline(path) if is_expected else None,
            weights=self.weights,
            use_history=not self.no_history,
            cache=None if self.no_cache else default_path(),
            jobs=self.jobs or usable_cores(),
            progress=progress,
        )
