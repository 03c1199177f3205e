"""Turn mined changes into the review model's weights folder: split, train, export, and write the model card."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

import torch

from codedefect.base.networks import REVIEW
from codedefect.review.model import load_review_model, review_versions

from ..corpus import Repository
from ..weights import write_weights
from . import network, trees
from .card import model_card
from .changes import all_changes, split
from .mining import MiningSettings
from .verdict import fit_verdict


def train_and_export(
    stored: Mapping[Repository, Path],
    mining: MiningSettings,
    device: torch.device,
    folder: Path,
    command: str,
    report: Callable[[str], None],
) -> None:
    train, validation = split(stored)
    fixed = [change for change in all_changes(train) if change.is_fixed]
    report("growing the trees")
    booster, verdict = trees.grow(fixed), fit_verdict(train)
    settings = {"mining": asdict(mining), "trees": trees.SETTINGS}
    fields = {"verdict": verdict._asdict(), **review_versions(), "training": settings}
    write_weights(REVIEW, trees.to_onnx(booster), fields, folder)
    report("training the graph network, to compare them with")
    graph, exported = network.fit(fixed, device), load_review_model.__wrapped__(folder)
    card = model_card(train, validation, lambda change: exported.rates(change.inputs), graph, verdict, command)
    (folder / "README.md").write_text(card, encoding="utf-8")
