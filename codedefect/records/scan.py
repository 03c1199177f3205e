"""What a scan returns. Every report renders these records and nothing else. Lines count from 1."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.git import encode_input
from codedefect.records.levels import Level
from codedefect.records.rules import Rule
from codedefect.records.unit import Unit
from codedefect.records.unit_table import StackedTables, UnitTable

Order = Literal["risk", "density"]
FAILED = "failed"
"""Starts the reason for a file that was skipped through an error of ours."""


class ScoredFile(NamedTuple):
    units: UnitTable  # a sequence of the file, then its functions in source order
    past_fixes: Ints  # [2, lines]

    @property
    def path(self) -> str:
        return self.units.path

    @property
    def language(self) -> str:
        return self.units.text.language

    @property
    def parser(self) -> str:
        return self.units.text.parser

    @property
    def has_syntax_error(self) -> bool:
        return self.units.text.has_syntax_error

    @property
    def fixed_lines(self) -> dict[int, int]:
        """Each line that past fixes touched, and how many did."""
        return dict(self.past_fixes.T.tolist())


class Classification(NamedTuple):
    language: str
    label: str | None  # None if no class fits well enough
    confidence: float  # the network's chance for the likeliest class
    identifiers: list[str]  # those that its attention weighed most


class Skipped(NamedTuple):
    path: str
    reason: str


def failure_errors(skipped: Iterable[Skipped]) -> list[str]:
    """An error for the run if any file was skipped through an error of ours."""
    failed = [item for item in skipped if item.reason.startswith(FAILED)]
    more = f", and so did {len(failed) - 1:,} more" if len(failed) > 1 else ""
    return [f"the result is incomplete: {path} {reason}{more}" for path, reason in failed[:1]]


@dataclass(frozen=True)
class Finding:
    rule: Rule
    unit: Unit
    value: float
    start_line: int
    end_line: int
    end_column: int
    message: str
    other_path: str = ""  # a second file that the finding is about


class Touched(NamedTuple):
    """A function or file that a change touches."""

    before: Unit | None
    after: Unit
    fixes_of_edited_lines: int  # the most that any one of them has had


@dataclass(frozen=True)
class HistoryState:
    state: Literal["full", "shallow", "none"]
    head: str = ""
    time: int = 0
    note: str = ""  # what is missing, and what to do about it


@dataclass(frozen=True)
class Scan:
    history: HistoryState
    weights: str  # their checksum
    files: list[ScoredFile]  # by path
    skipped: list[Skipped]
    rules: list[Rule]  # those that were applied
    findings: list[Finding]
    hidden: dict[str, int]  # why findings are not listed, and how many
    touched: list[Touched] | None  # None unless a change was scanned
    notes: list[str]
    classes: dict[str, Classification] = field(default_factory=dict)  # of the riskiest files, by path
    errors: list[str] = field(default_factory=list)  # why the run must exit with 2 after its report
    sources: dict[str, str] = field(default_factory=dict)  # of the files whose code a report quotes, by path

    @cached_property
    def stack(self) -> StackedTables:
        return StackedTables(file.units for file in self.files)

    def riskiest_files(self, top: int = 0, by: Order = "risk") -> Iterator[Unit]:
        """The first `top`, or all for 0."""
        return self._ranked(top, by, of_files=True)

    def riskiest_functions(self, top: int = 0, by: Order = "risk") -> Iterator[Unit]:
        return self._ranked(top, by, of_files=False)

    def _ranked(self, top: int, by: Order, of_files: bool) -> Iterator[Unit]:
        """Units come in order of path and line, which settles ties."""
        if self.touched is not None:
            touched = (item.after for item in self.touched if bool(item.after.name) != of_files)
            return iter(sorted(touched, key=attrgetter(by, "expected_fixes"), reverse=True)[: top or None])
        rows, chosen = self.stack.rows, np.flatnonzero(self.stack.is_file == of_files)
        return self.stack.units(chosen[np.lexsort((-rows["expected_fixes"][chosen], -rows[by][chosen]))[: top or None]])

    def blocking(self, level: Level | None) -> bool:
        """Whether `--fail-on` with this level is met."""
        return level is not None and any(finding.rule.fails_at(level) for finding in self.findings)


def sorted_skips(skipped: Mapping[str, str]) -> list[Skipped]:
    """From reasons by path to a list for reports. Bytes of a path that are not UTF-8 are spelt out."""
    return [Skipped(encode_input(path).decode(errors="backslashreplace"), skipped[path]) for path in sorted(skipped)]
