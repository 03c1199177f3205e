"""The `codedefect-train evidence` commands, which run the experiments that evaluate HAG-SDP."""

from pathlib import Path

import click

from codedefect.cli.console import say
from codedefect.cli.options import weights_option
from codedefect.cli.output import write

from ..corpus import Repository, read_corpus
from ..options import (
    CACHE,
    SOURCE,
    clones_option,
    jobs_option,
    keep_scratch_files_in,
    mined_option,
    require_extra,
    runs_option,
)

_FILE = click.Path(path_type=Path, dir_okay=False)


@click.group()
def evidence() -> None:
    """Run the experiments on HAG-SDP, and print their tables."""


@evidence.command()
@click.argument("corpus", type=SOURCE)
@click.option("--save-trees", type=_FILE, help="Then grow LightGBM on all snapshots, and write it here.")
@clones_option
@mined_option
@runs_option("--runs")
@jobs_option
def ablations(corpus: Path, save_trees: Path | None, clones: Path, cache: Path, runs: Path, jobs: int | None) -> None:
    """Train without each part in turn, and grade on the `dev` repositories beside LightGBM."""
    keep_scratch_files_in(runs)
    with require_extra("evidence"):
        from .ablations import Study
    study = Study(_mined(corpus, ("train", "dev"), clones, cache, jobs), runs, say)
    write(study.table())
    if save_trees:
        study.save_trees(save_trees)


@evidence.command()
@click.argument("corpus", type=SOURCE)
@click.option("--plot", type=_FILE, required=True, help="Where to draw the reliability plot, as a PNG.")
@weights_option
@clones_option
@mined_option
@jobs_option
def calibration(corpus: Path, plot: Path, weights: Path | None, clones: Path, cache: Path, jobs: int | None) -> None:
    """Set the risks given on the `dev` repositories beside the fixes that followed."""
    from codedefect.risk.model import load_model

    keep_scratch_files_in(cache)
    with require_extra("evidence"):
        from .calibration import calibration as run
    model = load_model(weights)
    write(run(_mined(corpus, ("dev",), clones, cache, jobs).values(), model, plot))


@evidence.command()
@click.argument("table", type=click.Path(path_type=Path, exists=True, dir_okay=False))
def jm1(table: Path) -> None:
    """Run the paper's experiment on TABLE, which is NASA's JM1 as CSV."""
    keep_scratch_files_in(CACHE)
    with require_extra("evidence"):
        from .jm1 import experiment
    write(experiment(table, say))


def _mined(
    corpus: Path, splits: tuple[str, ...], clones: Path, cache: Path, jobs: int | None
) -> dict[Repository, Path]:
    from codedefect.base.errors import RunError
    from codedefect.workers.pool import usable_cores

    from ..hag_sdp.mining import MiningSettings, snapshot_miner
    from ..mining_cache import mine_all

    stored = mine_all(
        read_corpus(corpus, splits), clones, cache, snapshot_miner(MiningSettings()), jobs or usable_cores(), say
    )
    if missing := set(splits) - {repository.split for repository in stored}:
        raise RunError(f"{corpus} needs `{min(missing)}` repositories")
    return stored
