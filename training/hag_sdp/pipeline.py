"""Turn mined snapshots into HAG-SDP's weights folder: split, train, calibrate, export, and write the model card."""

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
    """Load the snapshots, and return the training and validation sets, each by repository.

    The `dev` repositories are the validation set. If there are none, each repository's newest snapshot is held out.
    Training snapshots must then be at least a year older than it, so that no fix is a label in both sets.
    """
    train: Split = {}
    validation: Split = {}
    for repository, path in stored.items():
        if snapshots := load(path):
            (validation if repository.split == "dev" else train)[repository.title] = snapshots
    if not validation:
        validation = {name: snapshots[:1] for name, snapshots in train.items()}
        train = {
            name: [older for older in group if older.time <= group[0].time - YEAR] for name, group in train.items()
        }
    for name, part in ("train", train), ("validate", validation):
        if not any(snapshot.fixes for snapshot in _all_snapshots(part)):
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
    network = fit(_all_snapshots(train), _all_snapshots(validation), settings, device, report)
    report("calibrating")
    # Neighbouring snapshots share half their fixes, so calibration takes every other one.
    uncalibrated = [
        predict(network, snapshot, history) for snapshot in _all_snapshots(train)[::2] for history in (True, False)
    ]
    model = Calibrated(network, uncalibrated).eval()
    scales = {
        history_mode: fit_scales([predict(model, snapshot, history) for snapshot in _all_snapshots(train)[::2]])
        for history_mode, history in (("with_history", True), ("without_history", False))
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


def _all_snapshots(part: Mapping[str, Sequence[Snapshot]]) -> list[Snapshot]:
    return [snapshot for snapshots in part.values() for snapshot in snapshots]
