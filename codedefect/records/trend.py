"""The records that hold the result of `codedefect trend`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from codedefect.records.copies import Fix

if TYPE_CHECKING:
    from codedefect.records.scan import Skipped

COMPLEX = 10
"""A function with a higher cyclomatic complexity is complex. This is McCabe's limit."""


class CodeState(NamedTuple):
    """Some code at one commit."""

    lines: int = 0
    complex_lines: int = 0  # those in complex functions
    complex_functions: int = 0

    @property
    def complex_share(self) -> float:
        return self.complex_lines / max(self.lines, 1)


class Quarter(NamedTuple):
    name: str  # such as 2026-Q4
    changes: int | None  # None, like the fixes, if a shallow clone holds only part of the quarter
    fixes: int | None
    commit: str  # the last on the main line; the rest is measured there
    code: CodeState
    findings: int

    @property
    def fix_share(self) -> float | None:
        return (self.fixes or 0) / self.changes if self.changes else None


class FunctionMove(NamedTuple):
    """A function whose complexity went one way over some quarters."""

    path: str  # today's, as are the name and the line
    name: str
    line: int
    first_quarter: str
    last_quarter: str
    before: int | None  # None if it is new
    after: int
    now: int
    parts: list[tuple[str, int]]  # the name and complexity of each function that was split off, the highest first
    changes: int  # to its file on the main line, in those quarters
    cause: Fix | None  # the change that made half of the difference or more


class FolderMove(NamedTuple):
    """A folder at the start of the period and today. A moved file counts where it is today."""

    name: str
    before: CodeState
    after: CodeState
    main_file: str  # that with the largest difference
    main_lines: int  # that file's difference in complex lines


class BusierFolder(NamedTuple):
    name: str
    earlier_changes: int  # in the first half of the period
    later_changes: int


@dataclass(frozen=True)
class Trend:
    time: int  # of HEAD
    quarters: list[Quarter]  # oldest first
    better_functions: list[FunctionMove]
    worse_functions: list[FunctionMove]
    better_folders: list[FolderMove]
    worse_folders: list[FolderMove]
    busier_folders: list[BusierFolder]
    notes: list[str]
    skipped: list[Skipped]
