"""Read HDHGN examples from a folder with a subfolder for each class, the layout of Project CodeNet's benchmarks."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from codedefect.base.errors import RunError, Unscannable
from codedefect.classify.front_end import read_tree
from codedefect.classify.hypergraph import Hypergraph, capped_hypergraph
from codedefect.records.scan import Skipped, sorted_skips
from codedefect.reports.phrases import left_out
from codedefect.source.file import SourceFile, entry_for
from codedefect.workers.pool import run_tasks
from codedefect.workers.worker import Task, Worker, partition_outcomes, try_file

from .examples import Example
from .fit import Report


class _Reader(Worker[Hypergraph]):
    def __init__(self, root: Path, most_nodes: int) -> None:
        super().__init__(root, None)
        self.most_nodes = most_nodes

    def results(self, tasks: Sequence[Task]) -> list[Hypergraph | Skipped]:
        return [try_file(source.path, self._graph, source) for source in self.sources(tasks)]

    def _graph(self, source: SourceFile) -> Hypergraph:
        if not source.language.grammar:
            raise Unscannable("no grammar for its language")
        tree = read_tree(source.text, source.language).tree
        if not tree.is_identifier.any():
            raise Unscannable("no code")
        return capped_hypergraph(tree, self.most_nodes)


def read_folder(folder: Path, most_nodes: int, jobs: int, report: Report) -> tuple[list[str], list[Example]]:
    """Return the class names and the examples in `folder`.

    Files with identical graphs count once, and are dropped if they appear in more than one class.
    """
    paths = sorted(path.relative_to(folder).as_posix() for path in folder.glob("[!.]*/**/*") if path.is_file())
    tasks = [Task(entry) for entry in map(entry_for, paths) if entry]
    graphs, skipped = partition_outcomes(tasks, run_tasks(tasks, partial(_Reader, folder, most_nodes), jobs))
    skipped |= {path: "not source code" for path in paths if not entry_for(path)}
    paths_by_graph = defaultdict(list)
    for path, graph in graphs.items():
        paths_by_graph[b"".join(column.tobytes() for column in graph)].append(path)
    for duplicates in paths_by_graph.values():
        has_one_class = len(set(map(_class_of, duplicates))) == 1
        skipped |= (
            dict.fromkeys(duplicates[1:], "duplicate") if has_one_class else dict.fromkeys(duplicates, "in two classes")
        )
    for line in left_out(sorted_skips(skipped)):
        report(line)
    kept = [path for path in graphs if path not in skipped]
    labels = {name: label for label, name in enumerate(sorted(set(map(_class_of, kept))))}
    if len(labels) < 2 or len(kept) < 2 * len(labels):
        raise RunError(
            f"{folder} needs a subfolder for each of two or more classes, with two or more source files each"
        )
    return list(labels), [Example(graphs[path], labels[_class_of(path)], path) for path in kept]


def _class_of(path: str) -> str:
    return path.partition("/")[0].encode(errors="replace").decode()
