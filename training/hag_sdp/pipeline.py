"""From mined snapshots to a weights folder: split, fit, calibrate, export, and write the card."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from codedefect.base.durations import YEAR
from codedefect.base.errors import RunError

from ..corpus import Repository
from .calibrate import Calibrated, fit_scales
from .card import Evidence, model_card
from .dataset import Snapshot, load
from .export import export
from .fit import Settings, fit
from .mining import MiningSettings
from .predictions import predict

Split = dict[str, list[Snapshot]]


def split(stored: Mapping[Repository, Path]) -> tuple[Split, Split]:
    """Validate on the `dev` repositories. Without any, on each repository's newest snapshot.

    Training then ends a year before that one, so that no fix labels both.
    """
    train: Split = {}
    validation: Split = {}
    for repository, path in stored.items():
        if snapshots := load(path):
            (validation if repository.split == "dev" else train)[repository.title] = snapshots
    if not validation:
        validation = {name: snapshots[:1] for name, snapshots in train.items()}
        train = {name: [past for past in group if past.time <= group[0].time - YEAR] for name, group in train.items()}
    for name, part in ("train", train), ("validate", validation):
        if not any(snapshot.fixes for snapshot in _all(part)):
            raise RunError(
                f"found no bug fix to {name} on; a repository needs over two years of history, "
                "and --fix-pattern says how its fixes are worded"
            )
    return train, validation


def train_and_export(
    stored: Mapping[Repository, Path],
    mining: MiningSettings,
    settings: Settings,
    device: torch.device,
    folder: Path,
    command: str,
    report: Callable[[str], None],
) -> None:
    train, validation = split(stored)
    network = fit(_all(train), _all(validation), settings, device, report)
    report("calibrating")
    # Neighbouring snapshots share half their fixes, so calibration takes every other one.
    views = [predict(network, snapshot, history) for snapshot in _all(train)[::2] for history in (True, False)]
    model = Calibrated(network, views).eval()
    scales = {
        sight: fit_scales([predict(model, snapshot, history) for snapshot in _all(train)[::2]])
        for sight, history in (("with_history", True), ("without_history", False))
    }
    with_history, without_history = (
        {name: [predict(model, snapshot, history) for snapshot in group] for name, group in validation.items()}
        for history in (True, False)
    )
    export(model, scales, {"mining": asdict(mining), **asdict(settings)}, folder)
    parameters = sum(parameter.numel() for parameter in network.parameters())
    evidence = Evidence(train, validation, with_history, without_history)
    card = model_card(evidence, scales["with_history"], model.recurrence, parameters, command)
    (folder / "README.md").write_text(card, encoding="utf-8")


def _all(part: Mapping[str, Sequence[Snapshot]]) -> list[Snapshot]:
    return [snapshot for snapshots in part.values() for snapshot in snapshots]
