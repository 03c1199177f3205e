"""Train HDHGN on a folder of classes or a list of repositories, and write its weights folder and model card."""

import math
import multiprocessing
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from codedefect.base.errors import RunError
from codedefect.classify.model import Naming
from codedefect.workers.pool import capped_processes

from ..corpus import SPLITS, read_corpus
from .baselines import linear_scores, tokens
from .card import model_card
from .examples import Example, split_622, vocabulary_of
from .export import export
from .fit import Build, Report, Settings, Task, chances, fit
from .folders import read_folder
from .lsa import with_lsa_embeddings
from .network import Hdhgn, Shape
from .repositories import CLASSES, read_repository

MAX_NODES = 400
_PURPOSE_SETTINGS = Settings(epochs=5, identifier_dropout=0.3, shape=Shape(width=48, layers=1, heads=4))
_PURPOSE_NAMING = Naming(CLASSES, threshold=0.55, least_words=10)
_MIN_STEPS = 200


@dataclass(frozen=True)
class Plan:
    """Everything that a training run needs: the classes, the settings, the examples and the network's constructor."""

    naming: Naming
    settings: Settings
    least_origins: int  # how many origins must use an identifier for it to get its own embedding
    parts: Mapping[str, Sequence[Example]]  # by split; `test` may be empty
    build: Build = Hdhgn


def plan_for_folder(folder: Path, jobs: int, report: Report) -> Plan:
    """Plan training on a folder with a subfolder for each class.

    Every file belongs to some class, so the plan sets no confidence threshold.
    """
    classes, examples = read_folder(folder, MAX_NODES, jobs, report)
    parts = dict(zip(SPLITS, split_622(examples), strict=True))
    steps = math.ceil(len(parts["train"]) / Settings.batch_graphs)
    settings = Settings(epochs=max(Settings.epochs, _MIN_STEPS // steps))
    return Plan(Naming(classes), settings, 3 if steps > 10 else 1, parts)


def plan_for_purposes(corpus: Path, clones: Path, with_test: bool, jobs: int, report: Report) -> Plan:
    """Plan training on the repositories that `corpus` lists, with their files weakly labelled by purpose."""
    repositories = read_corpus(corpus, SPLITS if with_test else SPLITS[:2])
    parts: dict[str, list[Example]] = {split: [] for split in SPLITS}
    with ProcessPoolExecutor(capped_processes(jobs), multiprocessing.get_context("spawn")) as pool:
        read = pool.map(partial(read_repository, clones=clones, most_nodes=MAX_NODES), repositories)
        for repository, examples in zip(repositories, read, strict=True):
            parts[repository.split] += examples
            report(f"read {len(examples)} files of {repository.title}")
    if len({example.label for example in parts["train"]}) < 2 or not parts["dev"]:
        raise RunError(f"{corpus} needs `train` repositories with two or more purposes, and `dev` ones to validate on")
    origins = len({example.origin for example in parts["train"]})
    return Plan(
        _PURPOSE_NAMING, _PURPOSE_SETTINGS, min(3, origins), parts, partial(with_lsa_embeddings, parts["train"])
    )


def adjusted(settings: Settings, given: Mapping[str, Any]) -> Settings:
    """Return `settings` with the command-line options in `given` applied to it and to its `shape`."""
    shape_options = {name: value for name, value in given.items() if hasattr(Shape, name)}
    shape = replace(settings.shape, **shape_options)
    if shape.width % shape.heads:
        raise RunError(f"--width must be a multiple of the {shape.heads} heads")
    return replace(settings, shape=shape, **{name: value for name, value in given.items() if name not in shape_options})


def train_and_export(plan: Plan, device: torch.device, folder: Path, command: str, report: Report) -> None:
    train, validation, test = (plan.parts[split] for split in SPLITS)
    vocabulary = vocabulary_of(train, plan.least_origins)
    classes = len(plan.naming.classes)
    network = fit(Task(classes, vocabulary, train, validation), plan.settings, device, report, plan.build)
    held_out = [*validation, *test]
    scores = {
        "This network": chances(network, vocabulary, held_out),
        "A linear model over the same tokens": linear_scores(tokens, train, validation, held_out, classes),
    }
    export(network, vocabulary, plan.naming, MAX_NODES, asdict(plan.settings), folder)
    parameters = sum(parameter.numel() for parameter in network.parameters() if parameter.requires_grad)
    card = model_card(plan.naming, plan.parts, scores, parameters, command)
    (folder / "README.md").write_text(card, encoding="utf-8")
