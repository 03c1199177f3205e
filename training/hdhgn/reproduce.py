"""Reproduce the HDHGN paper's Tables I to III on the datasets in `contests`. Results are cached, so it can resume."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np
import torch

from codedefect.classify.hypergraph import capped_hypergraph, hypergraph
from codedefect.reports.markdown import table

from .baselines import CONVOLUTIONS, PairwiseNetwork, linear_scores, nodes_and_edges
from .contests import CONTESTS, read_programs
from .examples import Example, split_622, vocabulary_of
from .fit import Report, Settings, Task, accuracy, chances, fit
from .network import Hdhgn, Shape

LINEAR, HDHGN = "Linear", "HDHGN"
_ABLATIONS = {"- hyperedge": "hyperedges", "- heterogeneous information": "heterogeneous", "- direction": "directed"}
_MAX_NODES = {"Python300": 600, "AtCoderJava": 250}
_SETTINGS = {
    name: Settings(epochs=epochs, shape=Shape(width=48)) for name, epochs in zip(CONTESTS, (4, 10), strict=True)
}
_LARGER = {
    "HDHGN, four layers, trained longer": Settings(epochs=13, identifier_dropout=0.05, shape=Shape(layers=4)),
    "HDHGN, two layers, trained longer": Settings(epochs=20, learning_rate=3e-3, identifier_dropout=0.08),
}
_ABLATED_EVERY = 3  # the ablations use every nth problem


@dataclass(frozen=True)
class Run:
    """One experiment: a model trained on a dataset with the given settings."""

    contest: str
    model: str
    settings: Settings
    every: int = 1  # the run uses every nth problem

    @property
    def title(self) -> str:
        return f"{self.contest}{f'/{self.every}' if self.every > 1 else ''} {self.model} seed {self.settings.seed}"


def runs() -> Iterator[Run]:
    """Yield every run that the three tables need."""
    for contest, settings in _SETTINGS.items():
        yield from (Run(contest, HDHGN, replace(settings, seed=seed)) for seed in range(3))
        yield from (Run(contest, model, settings) for model in (*CONVOLUTIONS, LINEAR))
    yield from (Run("Python300", name, settings) for name, settings in _LARGER.items())
    whole = _SETTINGS["Python300"]
    yield Run("Python300", HDHGN, whole, _ABLATED_EVERY)
    for name, switch in _ABLATIONS.items():
        off: dict[str, Any] = {switch: False}
        yield Run("Python300", name, replace(whole, shape=replace(whole.shape, **off)), _ABLATED_EVERY)


def reproduce(only: str, clones: Path, kept: Path, device: torch.device, report: Report) -> str:
    """Do the unfinished runs whose titles contain `only`, and return the tables of all runs cached in `kept`."""
    results = {}
    kept.mkdir(parents=True, exist_ok=True)
    for run in runs():
        path = kept / f"run-{hashlib.sha256(repr((run, _MAX_NODES[run.contest])).encode()).hexdigest()[:16]}.json"
        if only in run.title and not path.exists():
            result = _result(run, clones, device, partial(_prefixed, report, run.title))
            path.write_text(json.dumps(result), encoding="utf-8")
        if path.exists():
            results[run] = json.loads(path.read_bytes())
    return _tables(results)


def _prefixed(report: Report, title: str, message: str) -> None:
    report(f"{title}: {message}")


@cache
def _examples(contest: str, clones: Path) -> tuple[list[Example], dict[str, float]]:
    """Return a dataset's examples, and its statistics for Table I, which are taken before graphs are capped in size."""
    programs = read_programs(CONTESTS[contest], clones)
    labels = {problem: label for label, problem in enumerate(sorted({problem for problem, _ in programs}))}
    whole = [hypergraph(tree) for _, tree in programs]
    sizes = {
        "Programs": len(programs),
        "Labels": len(labels),
        "Mean nodes": fmean(len(graph.value) for graph in whole),
        "Mean hyperedges": fmean(len(graph.head) for graph in whole),
        "AST node types": len(np.unique(np.concatenate([graph.value[~graph.is_identifier] for graph in whole]))),
        "Edge types": len(np.unique(np.concatenate([graph.edge_type for graph in whole]))),
    }
    graphs = (capped_hypergraph(tree, _MAX_NODES[contest]) for _, tree in programs)
    pairs = enumerate(zip(graphs, programs, strict=True))
    return [Example(graph, labels[program.problem], str(number)) for number, (graph, program) in pairs], sizes


def _result(run: Run, clones: Path, device: torch.device, report: Report) -> dict[str, Any]:
    examples, sizes = _examples(run.contest, clones)
    examples = [each._replace(label=each.label // run.every) for each in examples if each.label % run.every == 0]
    train, validation, test = split_622(examples)
    classes = 1 + max(example.label for example in examples)
    if run.model == LINEAR:
        scores = linear_scores(nodes_and_edges, train, validation, test, classes)
    else:
        task = Task(classes, vocabulary_of(train, least_origins=3), train, validation)
        build = partial(PairwiseNetwork, run.model) if run.model in CONVOLUTIONS else Hdhgn
        scores = chances(fit(task, run.settings, device, report, build), task.vocabulary, test)
    return {"sizes": sizes, "accuracy": accuracy(scores, test)}


def _tables(results: dict[Run, Any]) -> str:
    def cell(contest: str, model: str, every: int) -> str:
        chosen = (run for run in results if (run.contest, run.model, run.every) == (contest, model, every))
        return _summary([100 * results[run]["accuracy"] for run in chosen])

    sizes = {run.contest: result["sizes"] for run, result in results.items()}
    statistics = [(name, *(f"{each[name]:,.0f}" for each in sizes.values())) for name in next(iter(sizes.values()), ())]
    models = [
        (model, *(cell(contest, model, 1) for contest in CONTESTS))
        for model in (LINEAR, *CONVOLUTIONS, HDHGN, *_LARGER)
    ]
    variants = [(variant, cell("Python300", variant, _ABLATED_EVERY)) for variant in (HDHGN, *_ABLATIONS)]
    parts = table(("Table I", *sizes), statistics), table(("Table II", *CONTESTS), models)
    return "\n\n".join([*parts, table(("Table III", "Test accuracy in %"), variants)]) + "\n"


def _summary(values: Sequence[float]) -> str:
    return f"{fmean(values):.2f} ± {stdev(values):.2f}" if len(values) > 1 else f"{values[0]:.2f}" if values else ""
