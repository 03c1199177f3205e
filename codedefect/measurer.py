"""Measure files for `codedefect metrics`. This needs neither history nor weights."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from radon.complexity import cc_rank
from radon.metrics import mi_rank

from codedefect.analysis import Analysis, analyse, analyse_syntax
from codedefect.files.kinds import keeps_inline_tests
from codedefect.languages import Language, Role, language_in
from codedefect.metrics import Metrics, unit_sums
from codedefect.results import Skipped
from codedefect.syntax import Syntax, join, parse
from codedefect.worker import Task, Worker

MORE_METRICS = (
    *("total_lines", "code_and_comment_lines", "branch_count", "essential", "design"),
    *("halstead_level", "halstead_content"),
)
"""What JM1 has beyond a scan's metrics."""
_SMALL_BYTES = 40_000
_grade = lru_cache(256)(cc_rank)


class Measured(NamedTuple):
    """Each list has the file first, and then its functions."""

    language: str
    parser: str
    has_syntax_error: bool
    names: list[str]
    start_lines: list[int]
    end_lines: list[int]
    metrics: dict[str, list[float | None]]  # an unknown one is missing
    grades: list[str]
    maintainability_grades: list[str]


class Measurer(Worker[Measured]):
    def __init__(self, root: Path, include_tests: bool, wanted: Collection[str]) -> None:
        super().__init__(root, None)
        self.include_tests = include_tests
        self.wanted = wanted

    def outcomes(self, tasks: Sequence[Task]) -> list[Measured | Skipped]:
        """Small files of one language are measured together. If that fails, each file's own outcome says why."""
        done: dict[Task, Measured | Skipped] = {}
        waiting: dict[Language, dict[Task, Syntax]] = defaultdict(dict)
        for task in tasks:
            if isinstance(outcome := self.attempt(self._parsed_if_small, task), Syntax):
                waiting[outcome.language][task] = outcome
            else:
                done[task] = outcome
        for group in waiting.values():
            with contextlib.suppress(Exception):
                files = self._split(analyse_syntax(join(list(group.values()))), group.values())
                done |= {task: file for task, file in zip(group, files, strict=True) if file}
        return [done.get(task) or self.attempt(self.result, task) for task in tasks]

    def result(self, task: Task, source: bytes) -> Measured:
        analysis = analyse(source, language_in(task.path, source), keeps_inline_tests(task.path, self.include_tests))
        (file,) = self._split(analysis, [analysis.outline.syntax])
        assert file
        return file

    def _parsed_if_small(self, task: Task, source: bytes) -> Syntax | Measured:
        language = language_in(task.path, source)
        is_small = language.grammar and len(source) <= _SMALL_BYTES
        return (
            parse(source, language, keeps_inline_tests(task.path, self.include_tests))
            if is_small
            else self.result(task, source)
        )

    def _split(self, analysis: Analysis, files: Iterable[Syntax]) -> Iterator[Measured | None]:
        """None for a file without code."""
        outline, metrics = analysis.outline, analysis.metrics
        columns = analysis.columns(self.wanted, {} if set(self.wanted).isdisjoint(MORE_METRICS) else _more(analysis))
        (starts, ends), cyclomatic = analysis.spans(), metrics["cyclomatic"].tolist()
        index_grades = list(map(mi_rank, metrics["maintainability"].tolist()))
        for syntax, (first, stop) in zip(files, pairwise([*outline.files.tolist(), len(starts)]), strict=True):
            units, of_functions = slice(first, stop), cyclomatic[first + 1 : stop]
            mean = sum(of_functions) / len(of_functions) if of_functions else cyclomatic[first]
            file = Measured(
                syntax.language.name,
                syntax.language.parser,
                syntax.has_error,
                outline.unit_names[units],
                starts[units],
                ends[units],
                {name: column[units] for name, column in columns.items()},
                list(map(_grade, [mean, *of_functions])),
                index_grades[units],
            )
            yield file if metrics["lines"][first] else None


def _more(analysis: Analysis) -> Metrics:
    from codedefect.graph.reduction import irreducible_decisions

    outline, metrics = analysis.outline, analysis.metrics
    nodes, lines, total = outline.nodes, outline.lines, partial(unit_sums, outline)
    of_text = {
        "total_lines": metrics["lines"] + metrics["comment_lines"] + metrics["blank_lines"],
        "code_and_comment_lines": total(nodes.unit[lines.owner], lines.is_code & lines.has_comment),
    }
    if analysis.unknown:
        return of_text
    cyclomatic, difficulty = metrics["cyclomatic"], metrics["halstead_difficulty"]
    cases = total(nodes.unit, outline.count(Role.CASE)) - total(nodes.unit[list(outline.defaults)])
    switches = total(nodes.unit, outline.count(Role.SWITCH))
    essential, design = (1 + total(nodes.unit, left) for left in irreducible_decisions(outline))
    level = 1 / np.maximum(difficulty, 1)
    return of_text | {
        "branch_count": 2 * cyclomatic - 1 - cases + switches,
        "essential": np.minimum(essential, cyclomatic),
        "design": np.minimum(design, cyclomatic),
        "halstead_level": level,
        "halstead_content": level * metrics["halstead_volume"],
    }
