"""Compute code metrics for the `codedefect metrics` command. This needs neither git history nor model weights."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from radon.complexity import cc_rank
from radon.metrics import mi_rank

from codedefect.records.metrics import DECIMALS, FUNCTION_METRICS, SCAN_METRICS
from codedefect.records.scan import Skipped
from codedefect.source.analysis import Analysis
from codedefect.source.file import SourceFile
from codedefect.source.languages import Role
from codedefect.source.metrics import Metrics, unit_sums
from codedefect.workers.batches import analyse_files
from codedefect.workers.worker import Task, Worker, try_file

_grade = lru_cache(256)(cc_rank)


class FileMetrics(NamedTuple):
    """The metrics of one file and its functions. Each list has the file first, and then its functions."""

    language: str
    parser: str
    unread_lines: Sequence[Sequence[int]]
    names: list[str]
    start_lines: list[int]
    end_lines: list[int]
    metrics: dict[str, list[float | None]]  # by name; unavailable metrics are left out
    grades: Sequence[
        str | None
    ]  # radon's letters for cyclomatic complexity; a file is graded on the mean of its functions
    maintainability_grades: Sequence[str | None]


class Measurer(Worker[FileMetrics]):
    """The worker that computes the `wanted` metrics of each file."""

    def __init__(self, root: Path, wanted: Collection[str]) -> None:
        super().__init__(root, None)
        self.wanted = wanted

    def results(self, tasks: Sequence[Task]) -> list[FileMetrics | Skipped]:
        sources = self.sources(tasks)
        measured = zip(sources, analyse_files(sources, self.split), strict=True)
        return [try_file(source.path, _with_original_lines, file, source) for source, file in measured]

    def split(self, analysis: Analysis) -> Iterator[FileMetrics | None]:
        """Yield the metrics of each file in the analysis of a batch, or None for a file without code."""
        outline, metrics, language = analysis.outline, analysis.metrics, analysis.outline.syntax.language
        columns, cyclomatic = self._columns(analysis), metrics["cyclomatic"].tolist()
        starts, ends = (lines.tolist() for lines in analysis.spans())
        maintainability_grades = list(map(mi_rank, metrics["maintainability"].tolist()))
        bounds = pairwise([*outline.files.tolist(), len(starts)])
        for unread, (first, stop) in zip(outline.syntax.unread, bounds, strict=True):
            units, of_functions = slice(first, stop), cyclomatic[first + 1 : stop]
            mean = sum(of_functions) / len(of_functions) if of_functions else cyclomatic[first]
            has_grades = "cyclomatic" not in analysis.unknown
            file = FileMetrics(
                language.name,
                language.parser,
                unread,
                outline.unit_names[units],
                starts[units],
                ends[units],
                {name: column[units] for name, column in columns.items()},
                list(map(_grade, [mean, *of_functions])) if has_grades else [None],
                maintainability_grades[units] if has_grades else [None],
            )
            yield file if metrics["lines"][first] else None

    def _columns(self, analysis: Analysis) -> dict[str, list[float | None]]:
        """Return the values of each wanted metric that is available. A function-only metric is None for a file."""
        known = analysis.metrics | ({} if set(self.wanted) <= set(SCAN_METRICS) else _extra_metrics(analysis))
        columns = {
            name: known[name].round(DECIMALS[name]).tolist()
            for name in self.wanted
            if name in known and name not in analysis.unknown
        }
        for name in columns.keys() & FUNCTION_METRICS:
            for file in analysis.outline.files.tolist():
                columns[name][file] = None
        return columns


def _with_original_lines(file: FileMetrics, source: SourceFile) -> FileMetrics:
    """Translate line numbers in the parsed text to those in the original file, where the two differ."""
    if source.line_map is None:
        return file
    starts, ends = (
        source.original_line_numbers(np.array(lines)).tolist() for lines in (file.start_lines, file.end_lines)
    )
    return file._replace(start_lines=starts, end_lines=ends, unread_lines=source.original_ranges(file.unread_lines))


def _extra_metrics(analysis: Analysis) -> Metrics:
    """Compute the metrics that `codedefect metrics` offers and a scan does not."""
    from codedefect.source.graph.reduction import irreducible_decisions

    outline, metrics = analysis.outline, analysis.metrics
    nodes, lines, total = outline.nodes, outline.lines, partial(unit_sums, outline)
    line_metrics = {
        "total_lines": metrics["lines"] + metrics["comment_lines"] + metrics["blank_lines"],
        "code_and_comment_lines": total(nodes.unit[lines.owner], lines.is_code & lines.has_comment),
    }
    if analysis.unknown:
        return {"total_lines": line_metrics["total_lines"]} if "cyclomatic" in analysis.unknown else line_metrics
    cyclomatic, difficulty = metrics["cyclomatic"], metrics["halstead_difficulty"]
    cases = total(nodes.unit, outline.count(Role.CASE)) - total(nodes.unit[list(outline.defaults)])
    switches = total(nodes.unit, outline.count(Role.SWITCH))
    essential, design = (1 + total(nodes.unit, left) for left in irreducible_decisions(outline))
    level = 1 / np.maximum(difficulty, 1)
    return line_metrics | {
        "branch_count": 2 * cyclomatic - 1 - cases + switches,
        "essential": np.minimum(essential, cyclomatic),
        "design": np.minimum(design, cyclomatic),
        "halstead_level": level,
        "halstead_content": level * metrics["halstead_volume"],
    }
