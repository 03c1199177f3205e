"""What a scan returns. Every report renders these records and nothing else. Lines count from 1."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from codedefect.checks.rule import Rule
from codedefect.levels import LEVELS, Level

Band = Literal["high", "medium", "low"]
Block = tuple[int, int, float]  # first line, last line, density


class Unit(NamedTuple):
    """A scored function, or a whole file, whose name is empty."""

    path: str
    name: str
    signature: str  # tells overloads apart
    sketch: int  # similar code has similar bits
    start_line: int
    name_line: int
    end_line: int
    end_column: int
    risk: float
    band: Band
    expected_fixes: float
    density: float
    metrics: dict[str, float]
    history: dict[str, int] | None
    reasons: list[str]
    blocks: list[Block]
    hottest_lines: tuple[int, int]
    ignored_rules: list[str]


class ScoredFile(NamedTuple):
    language: str
    parser: str
    has_syntax_error: bool
    units: list[Unit]  # the file, then its functions in source order
    fixed_lines: list[tuple[int, int]]  # each line that past fixes touched, and how many did


class Classification(NamedTuple):
    language: str
    label: str | None  # None if no class fits well enough
    confidence: float  # the network's chance for the likeliest class
    identifiers: list[str]  # those that its attention weighed most


class Skipped(NamedTuple):
    path: str
    reason: str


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
    classes: dict[str, Classification]  # of the riskiest files, by path

    def blocking(self, level: Level | None) -> bool:
        """Whether `--fail-on` with this level is met."""
        serious = LEVELS[LEVELS.index(level) :] if level else ()
        return any(finding.rule.blocks and finding.rule.level in serious for finding in self.findings)
