"""Describe the units of a file for matching: their names, words and findings. This needs no history and no model."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codedefect.base.arrays import Records
from codedefect.base.packing import pack, unpack
from codedefect.checks.findings import check_tables
from codedefect.checks.matching import Key, UnitVersion, key_of
from codedefect.records.metrics import SUMMED_METRICS
from codedefect.records.scan import Finding, Skipped
from codedefect.records.unit_table import BLOCK, ROW, TextFields, UnitTable
from codedefect.risk.code_features import unit_rows
from codedefect.source.analysis import Analysis
from codedefect.source.contents import Words, logic_hashes, words_by_unit
from codedefect.workers.batches import analyse_with_cache
from codedefect.workers.worker import Task, Worker
from codedefect.workspace.config import Config

Versions = dict[str, list[UnitVersion]]  # the units of each file, by path


class FileContents(NamedTuple):
    """The metrics, words and logic hash of each unit of one file."""

    text: TextFields
    rows: Records  # of ROW, without scores
    logic: NDArray[np.uint64]
    words: list[Words]

    def to_bytes(self) -> bytes:
        sizes = list(map(len, self.words))
        return pack((self.text, sizes), [self.rows, self.logic, np.concatenate(self.words)])

    @classmethod
    def from_bytes(cls, stored: bytes) -> FileContents:
        (text_fields, sizes), (rows, logic, words) = unpack(stored)
        return cls(TextFields(*text_fields), rows.view(ROW), logic, np.split(words, np.cumsum(sizes[:-1], dtype=int)))

    def table(self, path: str) -> UnitTable:
        return UnitTable(path, self.text, self.rows, np.zeros(0, BLOCK), None)

    def versions(self, path: str, config: Config) -> list[UnitVersion]:
        """Return the file's units, with their findings from the rules about code."""
        table = self.table(path)
        findings = [finding for finding in check_tables([table], config) if finding.rule.is_about_code]
        sums = (dict(zip(SUMMED_METRICS, row, strict=True)) for row in self.rows[list(SUMMED_METRICS)].tolist())
        units = zip(with_findings(bare_versions(table), findings), self.words, sums, self.logic.tolist(), strict=True)
        return [unit._replace(words=words, sums=each, logic=logic) for unit, words, each, logic in units]


class ContentReader(Worker[FileContents]):
    """The worker that parses files for matching."""

    def results(self, tasks: Sequence[Task]) -> list[FileContents | Skipped]:
        return analyse_with_cache(self.sources(tasks), file_contents, FileContents, self.cache)


def file_contents(analysis: Analysis) -> Iterator[FileContents | None]:
    """Yield the contents of each file in the analysis, or None for a file without code."""
    outline = analysis.outline
    logic, words = logic_hashes(outline), words_by_unit(outline)
    for first, (text_fields, rows) in zip(outline.files.tolist(), unit_rows(analysis), strict=True):
        units = slice(first, first + len(rows))
        yield FileContents(text_fields, rows, logic[units], words[units]) if rows["lines"][0] else None


def bare_versions(table: UnitTable) -> list[UnitVersion]:
    """Return the units of a table without their findings, words and logic hashes."""
    text = table.text
    places = table.rows[["sketch", "start_line", "end_line"]].tolist()
    units = zip(text.names, text.signatures, places, text.ignored_rules or [[]] * len(table), strict=True)
    return [
        UnitVersion(table.path, name, signature, sketch, {}, lines=(first, last), ignored_rules=ignored)
        for name, signature, (sketch, first, last), ignored in units
    ]


def with_findings(units: Iterable[UnitVersion], findings: Iterable[Finding]) -> list[UnitVersion]:
    """Return the units with the values of `findings` added to those that they have."""
    values: dict[Key, dict[str, float]] = {}
    for finding in findings:
        values.setdefault(key_of(finding.unit), {})[finding.baseline_name] = finding.value
    return [unit._replace(values=unit.values | more) if (more := values.get(key_of(unit))) else unit for unit in units]


def all_units(versions: Versions) -> list[UnitVersion]:
    return [unit for units in versions.values() for unit in units]
