"""`codedefect-train`."""

import shlex
from pathlib import Path
from typing import Any

import click
from platformdirs import user_cache_path

from codedefect import __version__
from codedefect.cli.console import Program, say
from codedefect.errors import RunError

_FOLDER = click.Path(path_type=Path, file_okay=False)
_COUNT = click.IntRange(1)
_CACHE = user_cache_path("codedefect-train")


@click.group(cls=Program)
@click.version_option(__version__, prog_name="codedefect-train", message="%(prog)s %(version)s")
def main() -> None:
    """Train codedefect's networks."""


@main.command("hag-sdp")
@click.argument("repositories", nargs=-1, required=True, type=click.Path(path_type=Path, exists=True))
@click.option("--output", type=_FOLDER, required=True, help="Where to write; then scan with --weights and this folder.")
@click.option(
    "--clones", type=_FOLDER, default=_CACHE / "clones", help="Holds clones as owner+name; others are cloned into it."
)
@click.option("--cache", type=_FOLDER, default=_CACHE / "mined", help="Keeps what is mined, so that a run can resume.")
@click.option("--fix-pattern", help="A regular expression that finds bug fixes in commit messages.")
@click.option("--months-apart", type=_COUNT, help="Between snapshots.")
@click.option("--snapshots", type=_COUNT, help="At most so many of each repository.")
@click.option("--epochs", type=_COUNT, help="At most so many.")
@click.option("--seed", type=click.IntRange(0))
@click.option("--device", help="As torch names it.  [default: cuda if there is one, else cpu]")
@click.option("--jobs", type=_COUNT, help="Processes to mine with.  [default: one for each core]")
def hag_sdp(
    repositories: tuple[Path, ...],
    output: Path,
    clones: Path,
    cache: Path,
    device: str | None,
    jobs: int | None,
    **given: Any,
) -> None:
    """Mine labels, train HAG-SDP, calibrate it, export it and write its model card.

    Each of REPOSITORIES is a clone, or a file that lists repositories.
    """
    from codedefect.scanner import usable_cores
    from codedefect.schema import require_pattern
    from codedefect.scoring.model import NETWORK

    from .corpus import read_corpus
    from .mined import mine_all
    from .mining import MiningSettings

    try:
        from .fit import Settings, choose_device
        from .pipeline import train_and_export
    except ModuleNotFoundError as error:
        raise RunError(f'training needs {error.name}; in codedefect\'s folder, run: pip install ".[train]"') from error
    given = {name: value for name, value in given.items() if value is not None}
    require_pattern(given.get("fix_pattern", ""), "--fix-pattern")
    mining = MiningSettings(**{name: value for name, value in given.items() if hasattr(MiningSettings, name)})
    settings = Settings(**{name: value for name, value in given.items() if hasattr(Settings, name)})
    chosen = choose_device(device)
    listed = [repository for path in repositories for repository in read_corpus(path, ("train", "dev"))]
    (output / NETWORK).mkdir(parents=True, exist_ok=True)
    stored = mine_all(listed, clones, cache, mining, jobs or usable_cores(), say)

    flags = [part for name, value in given.items() for part in (f"--{name.replace('_', '-')}", str(value))]
    command = shlex.join(
        [
            "codedefect-train",
            "hag-sdp",
            *(path.resolve().name for path in repositories),
            "--output",
            output.resolve().name,
            *flags,
        ]
    )
    train_and_export(stored, mining, settings, chosen, output / NETWORK, command, say)
    say(f"wrote {output / NETWORK}; scan with --weights {output}")
