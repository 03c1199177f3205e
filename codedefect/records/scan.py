"""The result of a scan and its parts. Every report is rendered from these records alone. Lines count from 1."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.git import encode_input
from codedefect.records.authors import Author, Editors, Person, main_first
from codedefect.records.copies import Evidence, FileFix, Fix, IndexedFile
from codedefect.records.coverage import ReportUse
from codedefect.records.levels import Level
from codedefect.records.review import Review
from codedefect.records.rules import Rule
from codedefect.records.trend import Trend
from codedefect.records.unit import Unit
from codedefect.records.unit_table import StackedTables, UnitTable

Order = Literal["risk", "density", "untested"]
FAILED = "failed"
"""The prefix of the skip reason for a file that caused an internal error."""


class ScoredFile(NamedTuple):
    """The scores of one file and its functions, and what past bug fixes did to its lines."""

    units: UnitTable  # a sequence of the file, then its functions in source order
    past_fixes: Ints  # [3, lines]: line numbers, the number of fixes to each, and the index of the latest
    indexed: IndexedFile  # its lines; this and the next are empty unless a search for copies will use them
    fixes: list[FileFix]
    code_lines: Ints  # [2, lines]: the number of each line of a statement, and the index of that one's block
    unit_edits: Ints  # [2, pairs]: a function's index, and that of an edit to it among the file's edits
    unit_fixes: Ints  # [2, pairs]: a unit's index, and that of a fix to it in the history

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
    def unread_lines(self) -> Sequence[Sequence[int]]:
        return self.units.text.unread_lines

    @property
    def fixed_lines(self) -> dict[int, int]:
        """The number of past fixes that touched each line, for the lines that have any."""
        return dict(self.past_fixes[:2].T.tolist())

    def unit_of_line(self) -> Ints:
        """Return the index of the innermost unit at each line number."""
        spans = self.units.rows[["start_line", "end_line"]].tolist()
        owner = np.zeros(spans[0][1] + 2, np.intp)
        for number, (first, last) in enumerate(spans):
            owner[first : last + 1] = number
        return owner

    def authors(self, unit: int, editors: Sequence[Person | None]) -> list[Author]:
        """Return the authors of a function, or of the file for unit 0, given who made each of the file's edits."""
        units, edits = self.unit_edits
        return main_first(map(editors.__getitem__, edits[units == unit].tolist()) if unit else editors)


class Classification(NamedTuple):
    """The class that the classifier network predicts for a file."""

    language: str
    label: str | None  # None if no class fits well enough
    confidence: float  # the predicted probability of the likeliest class
    identifiers: list[str]  # the identifiers with the highest attention weights


class Skipped(NamedTuple):
    """A file that was not scanned, and why."""

    path: str
    reason: str


def failure_errors(skipped: Iterable[Skipped]) -> list[str]:
    """Return one error message if any file was skipped because of an internal error, and otherwise an empty list."""
    failed = [item for item in skipped if item.reason.startswith(FAILED)]
    more = f", and so did {len(failed) - 1:,} more" if len(failed) > 1 else ""
    return [f"the result is incomplete: {path} {reason}{more}" for path, reason in failed[:1]]


@dataclass(frozen=True)
class Finding:
    """A violation of a rule by a function or a file."""

    rule: Rule
    unit: Unit
    value: float
    start_line: int
    end_line: int
    end_column: int
    message: str
    evidence: Evidence | None = None
    identity: str = ""  # tells apart several findings of one rule in one unit

    @property
    def baseline_name(self) -> str:
        """Its name in its unit's baseline entry. Findings on copies are accepted one by one, and others by rule."""
        return f"{self.rule.id}:{self.identity}" if self.rule.is_about_copies else self.rule.id


class Touched(NamedTuple):
    """A function or file that a change touches, before and after the change. `before` is None if it is new."""

    before: Unit | None
    after: Unit
    fixes_of_edited_lines: int  # the highest number of past fixes to any one edited line
    line_outside_functions: int = 0  # for a file: the first edited line that is in no function, if there is one
    latest_fix: int = -1  # the index of the latest fix to the edited line that has the most


@dataclass(frozen=True)
class HistoryState:
    """How much git history was available to a scan, and the commit at which it ends."""

    state: Literal["full", "shallow", "none"]
    head: str = ""
    time: int = 0
    note: str = ""  # what is missing, and what to do about it


class Subject(NamedTuple):
    """What was scanned."""

    name: str = ""  # of the repository
    commit: str = ""
    has_edits: bool = False  # in the work tree
    targets: Sequence[str] = ()  # none for the whole project
    base: str = ""  # the commit that a change is compared with


@dataclass(frozen=True)
class Scan:
    """The complete result of a scan."""

    history: HistoryState
    weights: str  # the checksum of the model's weights
    files: list[ScoredFile]  # sorted by path
    skipped: list[Skipped]
    rules: list[Rule]  # the rules that were applied
    findings: list[Finding]
    hidden: dict[str, int]  # the number of findings that are not listed, by reason
    touched: list[Touched] | None  # None unless a change was scanned
    notes: list[str]
    classes: dict[str, Classification] = field(default_factory=dict)  # of the riskiest files, by path
    errors: list[str] = field(default_factory=list)  # why the run must exit with 2 after its report
    sources: dict[str, str] = field(default_factory=dict)  # for the page, by path: the most wanted first
    fixes: Mapping[int, Fix] = field(default_factory=dict)  # the past ones, by the units' `latest_fix`
    review: Review | None = None  # None unless a change was scanned
    coverage: Sequence[ReportUse] = ()
    editors: Editors = field(default_factory=dict)  # empty without history
    owners: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by path, if they were asked for
    subject: Subject = field(default_factory=Subject)  # this and the trend are filled in only for the page
    trend: Trend | None = None
    why_no_trend: str = ""

    @cached_property
    def files_by_path(self) -> dict[str, ScoredFile]:
        return {file.path: file for file in self.files}

    def authors(self, unit: Unit) -> list[Author] | None:
        """Return the people who changed a unit in three years, those with most commits first; None without history."""
        editors = self.editors.get(unit.path)
        return None if editors is None else self.files_by_path[unit.path].authors(unit.number, editors)

    @cached_property
    def stack(self) -> StackedTables:
        """The rows of all scanned files in one array, for ranking and filtering."""
        return StackedTables(file.units for file in self.files)

    def riskiest_files(self, top: int = 0, by: Order = "risk") -> Iterator[Unit]:
        """Return the `top` highest-ranked files in order, or all of them if `top` is 0."""
        return self._ranked(top, by, of_files=True)

    def riskiest_functions(self, top: int = 0, by: Order = "risk") -> Iterator[Unit]:
        """Return the `top` highest-ranked functions in order, or all of them if `top` is 0."""
        return self._ranked(top, by, of_files=False)

    def _ranked(self, top: int, by: Order, of_files: bool) -> Iterator[Unit]:
        """Rank files or functions by `by`, breaking ties by expected fixes and then by path and line.

        A scan of a change ranks only the units that the change touches.
        """
        stack, rows = self.stack, self.stack.rows
        is_chosen = stack.is_file == of_files
        if self.touched is not None:
            touched = {(item.after.path, item.after.number) for item in self.touched}
            is_chosen &= np.array([(x.path, unit) in touched for x in self.files for unit in range(len(x.units))], bool)
        chosen = np.flatnonzero(is_chosen)
        score = np.where(stack.has_coverage, rows["untested_fixes"], -1) if by == "untested" else rows[by]
        order: Ints = np.lexsort((-rows["expected_fixes"][chosen], -score[chosen]))[: top or None]
        return stack.units(chosen[order])

    def blocking(self, level: Level | None) -> bool:
        """Return whether any finding fails the run with `--fail-on` set to `level`."""
        return level is not None and any(finding.rule.fails_at(level) for finding in self.findings)


def sorted_skips(skipped: Mapping[str, str]) -> list[Skipped]:
    """Turn skip reasons by path into a sorted list for reports. Path bytes that are not UTF-8 are escaped."""
    return [Skipped(encode_input(path).decode(errors="backslashreplace"), skipped[path]) for path in sorted(skipped)]
