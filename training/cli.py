"""The `codedefect-train` command line. Commands import torch only when they run, so `--help` works without it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from codedefect import __version__
from codedefect.base.errors import RunError
from codedefect.base.networks import HAG_SDP, HDHGN, REVIEW
from codedefect.cli.console import Program, say
from codedefect.cli.output import write

from .corpus import SPLITS, Repository, read_corpus
from .evidence.cli import evidence
from .options import (
    COUNT,
    FOLDER,
    SOURCE,
    clones_option,
    jobs_option,
    keep_scratch_files_in,
    mined_option,
    require_extra,
    runs_option,
)

if TYPE_CHECKING:
    from .mining_cache import Miner

_output = click.option("--output", type=FOLDER, required=True, help="Where to write; then give it to --weights.")
_epochs = click.option("--epochs", type=COUNT, help="At most so many.")
_fix_pattern = click.option("--fix-pattern", help="A regular expression that finds bug fixes in commit messages.")
_seed = click.option("--seed", type=click.IntRange(0))
_device = click.option("--device", help="As torch names it.  [default: cuda if there is one, else cpu]")


@click.group(cls=Program, commands=[evidence])
@click.version_option(__version__, prog_name="codedefect-train", message="%(prog)s %(version)s")
def main() -> None:
    """Train codedefect's networks."""


@main.command(HAG_SDP)
@click.argument("repositories", nargs=-1, required=True, type=SOURCE)
@_output
@clones_option
@mined_option
@_fix_pattern
@click.option("--months-apart", type=COUNT, help="Between snapshots.")
@click.option("--snapshots", type=COUNT, help="At most so many of each repository.")
@_epochs
@_seed
@_device
@jobs_option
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
    from codedefect.base.validation import require_pattern

    from .hag_sdp.mining import MiningSettings, snapshot_miner

    keep_scratch_files_in(output)
    with require_extra():
        from .hag_sdp.fit import Settings
        from .hag_sdp.pipeline import train_and_export
        from .steps import choose_device
    given = {name: value for name, value in given.items() if value is not None}
    require_pattern(given.get("fix_pattern", ""), "--fix-pattern")
    mining = MiningSettings(**{name: value for name, value in given.items() if hasattr(MiningSettings, name)})
    settings = Settings(**{name: value for name, value in given.items() if hasattr(Settings, name)})
    torch_device = choose_device(device)
    stored = _mine(repositories, output / HAG_SDP, clones, cache, snapshot_miner(mining), jobs)
    command = _retrain_command(HAG_SDP, repositories, output, given)
    train_and_export(stored, mining, settings, torch_device, output / HAG_SDP, command, say)
    say(f"wrote {output / HAG_SDP}; scan with --weights {output}")


@main.command(REVIEW)
@click.argument("repositories", nargs=-1, required=True, type=SOURCE)
@_output
@clones_option
@mined_option
@_fix_pattern
@_device
@jobs_option
def review(
    repositories: tuple[Path, ...],
    output: Path,
    clones: Path,
    cache: Path,
    fix_pattern: str | None,
    device: str | None,
    jobs: int | None,
) -> None:
    """Replay past changes, train the model that reviews changes, export it and write its model card.

    Each of REPOSITORIES is a clone, or a file that lists repositories.
    """
    from codedefect.base.validation import require_pattern

    from .review.mining import MiningSettings, change_miner

    keep_scratch_files_in(output)
    with require_extra():
        from .review.pipeline import train_and_export
        from .steps import choose_device
    require_pattern(fix_pattern or "", "--fix-pattern")
    mining, torch_device = MiningSettings(fix_pattern=fix_pattern), choose_device(device)
    stored = _mine(repositories, output / REVIEW, clones, cache, change_miner(mining), jobs)
    command = _retrain_command(REVIEW, repositories, output, {"fix_pattern": fix_pattern} if fix_pattern else {})
    train_and_export(stored, mining, torch_device, output / REVIEW, command, say)
    say(f"wrote {output / REVIEW}; scan a change with --weights {output}")


@main.command(HDHGN)
@click.argument("source", type=SOURCE)
@_output
@clones_option
@click.option(
    "--labels",
    multiple=True,
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="For a list of repositories: a file of paths and their classes. Can be repeated.",
)
@click.option(
    "--word-vectors",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="For a list of repositories: a Model2Vec model's folder, in place of the one that is downloaded.",
)
@click.option("--test", is_flag=True, help="Also grade on a list's `test` repositories.")
@click.option("--width", type=COUNT)
@click.option("--layers", type=COUNT)
@_epochs
@_seed
@_device
@jobs_option
def hdhgn(
    source: Path,
    output: Path,
    clones: Path,
    labels: Sequence[Path],
    word_vectors: Path | None,
    test: bool,
    device: str | None,
    jobs: int | None,
    **given: Any,
) -> None:
    """Train the classifier, export it and write its model card.

    SOURCE is a folder with a subfolder for each class. Or it lists repositories, to learn the shipped purposes from.
    """
    from codedefect.workers.pool import usable_cores

    keep_scratch_files_in(output)
    with require_extra():
        from .hdhgn.embeddings import pretrained_files
        from .hdhgn.pipeline import adjusted, plan_for_folder, plan_for_purposes, train_and_export
        from .hdhgn.repositories import read_labels
        from .steps import choose_device
    given = {name: value for name, value in given.items() if value is not None}
    torch_device, jobs = choose_device(device), jobs or usable_cores()
    if source.is_dir():
        plan = plan_for_folder(source, jobs, say)
    elif not labels:
        raise RunError("a list of repositories needs --labels, with a repository, a path and a class on each line")
    else:
        labelled = read_labels(labels, read_corpus(source, SPLITS if test else SPLITS[:2]))
        plan = plan_for_purposes(labelled, clones, pretrained_files(word_vectors), jobs, say)
    plan = replace(plan, settings=adjusted(plan.settings, given))
    (output / HDHGN).mkdir(parents=True, exist_ok=True)
    command = _retrain_command(HDHGN, [source], output, given)
    command += "".join(f" --labels {shlex.quote(file.name)}" for file in labels) + " --test" * test
    command += f" --word-vectors {shlex.quote(word_vectors.name)}" if word_vectors else ""
    train_and_export(plan, torch_device, output / HDHGN, command, say)
    say(f"wrote {output / HDHGN}; classify with --weights {output}")


@main.command("hdhgn-paper")
@click.option("--only", default="", metavar="TEXT", help="Do only the runs that have this in their titles.")
@clones_option
@runs_option("--cache")
@_device
def hdhgn_paper(only: str, clones: Path, cache: Path, device: str | None) -> None:
    """Run the HDHGN paper's experiments on two public sets of contest programs, and print its three tables."""
    keep_scratch_files_in(cache)
    with require_extra():
        from .hdhgn.reproduce import reproduce
        from .steps import choose_device
    write(reproduce(only, clones, cache, choose_device(device), say))


def _mine(
    sources: Sequence[Path], folder: Path, clones: Path, cache: Path, miner: Miner, jobs: int | None
) -> dict[Repository, Path]:
    """Mine the listed repositories. The weights' `folder` is made first, so that a wrong path fails at once."""
    from codedefect.workers.pool import usable_cores

    from .mining_cache import mine_all

    listed = [repository for path in sources for repository in read_corpus(path, ("train", "dev"))]
    folder.mkdir(parents=True, exist_ok=True)
    return mine_all(listed, clones, cache, miner, jobs or usable_cores(), say)


def _retrain_command(network: str, sources: Sequence[Path], output: Path, given: Mapping[str, Any]) -> str:
    """Return the command line that repeats this run, for the model card. Paths are cut to their last component."""
    flags = [part for name, value in given.items() for part in (f"--{name.replace('_', '-')}", str(value))]
    names = [path.resolve().name for path in sources]
    return shlex.join(["codedefect-train", network, *names, "--output", output.resolve().name, *flags])
