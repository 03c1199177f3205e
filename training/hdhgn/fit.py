"""The training loop for HDHGN and its baselines: cross-entropy, and AdamW with warm-up and cosine annealing."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import nn

from codedefect.base.arrays import Floats
from codedefect.classify.vocabulary import Vocabulary

from ..steps import learning_rate_factor
from .examples import Example, batch, origin_weights
from .network import Hdhgn, Shape

Build = Callable[[Vocabulary, int, Shape], nn.Module]
Report = Callable[[str], None]


@dataclass(frozen=True)
class Settings:
    """The hyperparameters of a training run."""

    seed: int = 0
    epochs: int = 8
    batch_graphs: int = 32
    learning_rate: float = 4e-3
    weight_decay: float = 0.1
    label_smoothing: float = 0.1
    identifier_dropout: float = 0.03
    """The fraction of identifiers that training replaces with the unknown token."""
    balances_origins: bool = False
    """Whether an example weighs less if its origin has many of its class, so that no repository defines a class."""
    shape: Shape = field(default_factory=Shape)


@dataclass(frozen=True)
class Task:
    """A classification problem: the number of classes, the vocabulary, and the training and validation examples."""

    classes: int
    vocabulary: Vocabulary
    train: Sequence[Example]
    validation: Sequence[Example]


def fit(task: Task, settings: Settings, device: torch.device, report: Report, build: Build = Hdhgn) -> nn.Module:
    """Train a network, and return it as it was after the epoch with the best validation accuracy."""
    torch.manual_seed(settings.seed)
    rng = np.random.default_rng(settings.seed)
    network = build(task.vocabulary, task.classes, settings.shape).to(device)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay, fused=True)
    graphs = [task.vocabulary.inputs(example.graph) for example in task.train]
    labels = torch.tensor([example.label for example in task.train], device=device)
    weights = torch.tensor(origin_weights(task.train) if settings.balances_origins else [1.0] * len(graphs)).to(device)
    unknown, steps = len(task.vocabulary.kinds), math.ceil(len(graphs) / settings.batch_graphs)
    best, best_accuracy = network, -1.0
    for epoch in range(settings.epochs):
        network.train()
        for number, chosen in enumerate(np.array_split(rng.permutation(len(graphs)), steps)):
            inputs = batch([graphs[index] for index in chosen], device)
            value = inputs["value"]
            value[(value > unknown) & (torch.rand(len(value), device=device) < settings.identifier_dropout)] = unknown
            optimiser.zero_grad()
            logits = network(inputs).logits
            losses = nn.functional.cross_entropy(
                logits, labels[chosen.tolist()], reduction="none", label_smoothing=settings.label_smoothing
            )
            (losses * weights[chosen.tolist()]).mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            progress = (epoch + (number + 0.5) / steps) / settings.epochs
            optimiser.param_groups[0]["lr"] = settings.learning_rate * learning_rate_factor(progress)
            optimiser.step()
        score = accuracy(chances(network, task.vocabulary, task.validation), task.validation)
        report(f"epoch {epoch + 1}/{settings.epochs}: validation accuracy {score:.2%}")
        if score >= best_accuracy:
            best, best_accuracy = copy.deepcopy(network), score
    return best


@torch.no_grad()
def chances(network: nn.Module, vocabulary: Vocabulary, examples: Sequence[Example]) -> Floats:
    """Return the predicted class probabilities as [examples, classes]."""
    network.eval()
    device = next(network.parameters()).device
    parts = (examples[start : start + 16] for start in range(0, len(examples), 16))
    logits = [network(batch([vocabulary.inputs(each.graph) for each in part], device)).logits for part in parts]
    return torch.cat(logits).softmax(1).cpu().numpy()


def accuracy(scores: Floats, examples: Sequence[Example]) -> float:
    return float(np.mean(scores.argmax(1) == [example.label for example in examples]))
