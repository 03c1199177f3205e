"""Train HDHGN on a folder of classes or on labelled files of repositories, and write its weights and model card."""

import math
import multiprocessing
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from codedefect.base.errors import RunError
from codedefect.classify.model import Naming
from codedefect.classify.vocabulary import Vocabulary
from codedefect.workers.pool import capped_processes

from ..corpus import SPLITS, Repository
from .baselines import linear_scores, tokens
from .card import model_card
from .embeddings import with_embeddings, word_vectors
from .examples import Example, split_622, vocabulary_of
from .export import export
from .fit import Build, Report, Settings, Task, chances, fit
from .folders import read_folder
from .linear import Averaged, fit_word_scores
from .network import Hdhgn, Shape
from .repositories import CLASSES, MAX_WORDS, read_repository
from .thresholds import threshold_for

MAX_NODES = 400
_PURPOSE_SETTINGS = Settings(
    epochs=4,
    learning_rate=2e-3,
    identifier_dropout=0.5,
    balances_origins=True,
    shape=Shape(layers=1, heads=4, dropout=0.3),
)
_PURPOSE_NAMING = Naming(CLASSES, least_words=10, is_by_purpose=True)
_PURPOSE_WORDS = 12_000
_MIN_STEPS = 200
_SHIPPED = "The mean of both, as shipped"


@dataclass(frozen=True)
class Plan:
    """Everything that a training run needs: the classes, the settings, the examples and the network's constructor."""

    naming: Naming
    settings: Settings
    most_nodes: int
    vocabulary: Vocabulary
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
    return Plan(Naming(classes), settings, MAX_NODES, vocabulary_of(parts["train"], 3 if steps > 10 else 1), parts)


def plan_for_purposes(
    labels: Mapping[Repository, Mapping[str, int]], clones: Path, pretrained: Sequence[Path], jobs: int, report: Report
) -> Plan:
    """Plan training of the built-in classes. `labels` has each repository's classes by path."""
    parts: dict[str, list[Example]] = {split: [] for split in SPLITS}
    spellings: dict[int, str] = {}
    with ProcessPoolExecutor(capped_processes(jobs), multiprocessing.get_context("spawn")) as pool:
        read = pool.map(partial(read_repository, clones=clones), labels, labels.values())
        for repository, labelled in zip(labels, read, strict=True):
            parts[repository.split] += labelled.examples
            spellings |= labelled.spellings
            report(f"read {len(labelled.examples)} files of {repository.title}")
    train = parts["train"]
    if len({example.label for example in train}) < 2 or not parts["dev"]:
        raise RunError("the labels must cover `train` repositories, with two or more classes, and `dev` ones")
    vocabulary = vocabulary_of(train, min(2, len({example.origin for example in train})), _PURPOSE_WORDS)
    build = partial(with_embeddings, word_vectors(train, vocabulary, spellings, pretrained))
    return Plan(_PURPOSE_NAMING, _PURPOSE_SETTINGS, MAX_WORDS, vocabulary, parts, build)


def adjusted(settings: Settings, given: Mapping[str, Any]) -> Settings:
    """Return `settings` with the command-line options in `given` applied to it and to its `shape`."""
    shape_options = {name: value for name, value in given.items() if hasattr(Shape, name)}
    shape = replace(settings.shape, **shape_options)
    if shape.width % shape.heads:
        raise RunError(f"--width must be a multiple of the {shape.heads} heads")
    return replace(settings, shape=shape, **{name: value for name, value in given.items() if name not in shape_options})


def train_and_export(plan: Plan, device: torch.device, folder: Path, command: str, report: Report) -> None:
    train, validation, test = (plan.parts[split] for split in SPLITS)
    naming, task = plan.naming, Task(len(plan.naming.classes), plan.vocabulary, train, validation)
    network = shipped = fit(task, plan.settings, device, report, plan.build)
    held_out = [*validation, *test]
    if naming.is_by_purpose:
        linear = fit_word_scores(task).to(device)
        shipped = Averaged(network, linear)
        models = {_SHIPPED: shipped, "The network alone": network, "The linear model": linear}
        is_judged = np.array([[naming.has_enough_words(example.graph)] for example in held_out])
        scores = {name: chances(model, task.vocabulary, held_out) * is_judged for name, model in models.items()}
        labels = np.array([example.label for example in validation])
        naming = replace(naming, threshold=threshold_for(scores[_SHIPPED][: len(labels)], labels))
    else:
        scores = {
            "This network": chances(network, task.vocabulary, held_out),
            "A linear model over the same tokens": linear_scores(tokens, train, validation, held_out, task.classes),
        }
    export(shipped, task.vocabulary, naming, plan.most_nodes, asdict(plan.settings), folder)
    parameters = sum(parameter.numel() for parameter in network.parameters() if parameter.requires_grad)
    card = model_card(naming, plan.parts, scores, parameters, command)
    (folder / "README.md").write_text(card, encoding="utf-8")
