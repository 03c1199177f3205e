"""What the commands of `codedefect-train` share."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import click
from platformdirs import user_cache_path

from codedefect.cli.options import Command
from codedefect.errors import RunError

FOLDER = click.Path(path_type=Path, file_okay=False)
SOURCE = click.Path(path_type=Path, exists=True)
COUNT = click.IntRange(1)
_CACHE = user_cache_path("codedefect-train")

clones_option = click.option(
    "--clones", type=FOLDER, default=_CACHE / "clones", help="Holds clones as owner+name; others are cloned into it."
)
mined_option = click.option(
    "--cache", type=FOLDER, default=_CACHE / "mined", help="Keeps what is mined, so that a run can resume."
)
jobs_option = click.option("--jobs", type=COUNT, help="Processes to read with.  [default: one for each core]")


def runs_option(name: str) -> Callable[[Command], Command]:
    return click.option(name, type=FOLDER, default=_CACHE / "runs", help="Keeps finished runs, so the rest can resume.")


@contextlib.contextmanager
def needing_the_extra(extra: str = "train") -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise RunError(f'this needs {error.name}; in codedefect\'s folder, run: pip install ".[{extra}]"') from error
