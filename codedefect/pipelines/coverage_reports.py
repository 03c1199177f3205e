"""Read a project's coverage reports, and find what they say of each line of its files."""

import glob
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.errors import RunError, Unscannable
from codedefect.base.text import decode_source
from codedefect.coverage.formats import BadReport, Report, read_report
from codedefect.coverage.lines import Outdated, line_states
from codedefect.coverage.paths import match_paths
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.coverage import ReportUse
from codedefect.source.file import FileEntry
from codedefect.workspace.changes import uncommitted_edits
from codedefect.workspace.config import path_within
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import Revision
from codedefect.workspace.selection import find_files

MAX_REPORT_BYTES = 500 << 20


class LineStates(NamedTuple):
    by_path: dict[str, Ints]  # the state at each line number
    uses: list[ReportUse]


def read_line_states(opened: OpenProject, revision: Revision, entries: Sequence[FileEntry] | None = None) -> LineStates:
    """Return what the reports say of `entries`, or else of all the project's targets.

    A report that cannot be used is an error if an option names it. One in the config may be absent from a checkout.
    """
    project, uses = opened.project, []
    whole = find_files(project.whole(), opened.config, revision)
    if entries is None:
        entries = (whole if project == project.whole() else find_files(project, opened.config, revision)).entries
    paths = {*(entry.path for entry in (*whole.entries, *entries)), *whole.skipped}
    with closing(FileReader(opened.root)) as reader:
        merger = _Merger(opened, reader, paths, entries)
        for name, file in _report_files(opened):
            try:
                uses.append(merger.add(name, file))
            except BadReport as error:
                if opened.config.named_coverage:
                    raise RunError(f"cannot use the coverage report {name}: {error}") from error
                uses.append(ReportUse(name, problem=str(error)))
    return LineStates(merger.states, uses)


def _report_files(opened: OpenProject) -> Iterator[tuple[str, Path]]:
    """A pattern that matches nothing stands for itself, and so is reported as missing."""
    if named := opened.config.named_coverage:
        return ((str(file), file) for file in dict.fromkeys(named))
    found = (sorted(glob.glob(each, root_dir=opened.root)) or [each] for each in opened.config.coverage)  # noqa: PTH207
    return ((name, path_within(opened.root, name, "--coverage")) for names in found for name in names)


def _read(file: Path) -> tuple[Report, float]:
    """Return a report, and when it was written."""
    try:
        with file.open("rb") as stream:
            if (status := os.fstat(stream.fileno())).st_size > MAX_REPORT_BYTES:
                raise BadReport(f"it is larger than {MAX_REPORT_BYTES >> 20} MiB")
            return read_report(stream.read()), status.st_mtime
    except OSError as error:
        raise BadReport(error.strerror) from error


class _Merger:
    """Merges reports into the `states` of the lines of some entries. Names are matched against all the `paths`."""

    def __init__(
        self, opened: OpenProject, reader: FileReader, paths: Collection[str], entries: Sequence[FileEntry]
    ) -> None:
        self.states: dict[str, Ints] = {}
        self._project, self._reader, self._paths = opened.project, reader, paths
        self._entries = {entry.path: entry for entry in entries}

    def add(self, name: str, file: Path) -> ReportUse:
        report, written = _read(file)
        place = os.path.relpath(file, self._project.root)
        matched, ambiguous = match_paths(report.names, report.roots, self._paths, place)
        if not report.names:
            raise BadReport("it names no file")
        if ambiguous and not matched:
            raise BadReport(f"{ambiguous[0]} could be any of several files; put the report in the folder it is about")
        if not matched:
            first = next(iter(report.names))
            raise BadReport(f"none of the files that it names matches one in this project; the first is {first}")
        outdated = {}
        for named, path in matched.items():
            if path in self._entries:
                try:
                    lines = decode_source(self._reader.raw(self._entries[path])).splitlines()
                    found = line_states(report.entries_of(named), lines)
                    self._require_no_later_edit(path, written)
                    self.states[path] = np.maximum(found, self.states.get(path, 0))
                except Unscannable:
                    continue  # the scan names it
                except Outdated as proof:
                    outdated[path] = str(proof)
        return ReportUse(name, len(report.names), len(matched), tuple(ambiguous), tuple(sorted(outdated.items())))

    def _require_no_later_edit(self, path: str, written: float) -> None:
        """A file's date alone tells nothing, since a checkout dates all its files."""
        with suppress(OSError):
            if (self._project.root / path).stat().st_mtime > written and path in self._edited:
                raise Outdated("it was edited after the report was written")

    @cached_property
    def _edited(self) -> set[str]:
        return uncommitted_edits(self._project)
