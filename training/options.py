"""Options and setup that the commands of `codedefect-train` share."""

import contextlib
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
from platformdirs import user_cache_path

from codedefect.base.errors import RunError
from codedefect.cli.options import Command

FOLDER = click.Path(path_type=Path, file_okay=False)
SOURCE = click.Path(path_type=Path, exists=True)
COUNT = click.IntRange(1)
CACHE = user_cache_path("codedefect-train")

clones_option = click.option(
    "--clones", type=FOLDER, default=CACHE / "clones", help="Holds clones as owner+name; others are cloned into it."
)
mined_option = click.option(
    "--cache", type=FOLDER, default=CACHE / "mined", help="Keeps what is mined, so that a run can resume."
)
jobs_option = click.option("--jobs", type=COUNT, help="Processes to read with.  [default: one for each core]")


def runs_option(name: str) -> Callable[[Command], Command]:
    """Return an option called `name` for the folder that caches the results of experiments."""
    return click.option(name, type=FOLDER, default=CACHE / "runs", help="Keeps finished runs, so the rest can resume.")


@contextlib.contextmanager
def require_extra(extra: str = "train") -> Iterator[None]:
    """Turn a failed import inside the block into an error that says which optional extra to install.

    Libraries that warn about each other's future on import are kept quiet, since a user can do nothing about it.
    """
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            yield
    except ModuleNotFoundError as error:
        raise RunError(f'this needs {error.name}; in codedefect\'s folder, run: pip install ".[{extra}]"') from error


def keep_scratch_files_in(folder: Path) -> None:
    """Redirect temporary files to a subfolder of `folder`, which is removed when the command ends.

    Otherwise torch, torch_geometric and matplotlib leave files in the temporary and home folders. Call this before
    importing torch.
    """
    folder.mkdir(parents=True, exist_ok=True)
    context = click.get_current_context()
    scratch = context.with_resource(tempfile.TemporaryDirectory(prefix=".scratch-", dir=folder.resolve()))
    context.call_on_close(partial(setattr, tempfile, "tempdir", tempfile.tempdir))
    tempfile.tempdir = scratch
    for name in "TORCHINDUCTOR_CACHE_DIR", "MPLCONFIGDIR":
        if name not in os.environ:
            os.environ[name] = scratch
            context.call_on_close(partial(os.environ.pop, name, None))
