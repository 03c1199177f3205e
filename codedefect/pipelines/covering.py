"""The stage of a scan that reads the coverage reports, and adds what they say to the scored files."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.errors import RunError, Unscannable
from codedefect.base.text import decode_source
from codedefect.base.wording import listed
from codedefect.coverage.formats import BadReport, Report, read_report
from codedefect.coverage.lines import Outdated, line_states, statements_run, with_coverage
from codedefect.coverage.paths import match_paths
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import ScoredFiles
from codedefect.records.coverage import ReportUse
from codedefect.records.review import Review, Spot
from codedefect.records.scan import ScoredFile
from codedefect.workspace.config import path_within
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import Revision
from codedefect.workspace.selection import find_files

MAX_REPORT_BYTES = 500 << 20


def cover(opened: OpenProject, scored: ScoredFiles, revision: Revision) -> ScoredFiles:
    """Return the scored files with their coverage. A file that no report speaks of stays as it is.

    A report that cannot be used is an error if an option names it. One in the config may be absent from a checkout.
    """
    if not (reports := list(_report_files(opened))):
        return scored
    whole = find_files(opened.project.whole(), opened.config, revision)
    paths = {*(entry.path for entry in whole.entries), *whole.skipped, *scored.files}
    lines = _lines_by_path(opened, scored)
    states: dict[str, Ints] = {}
    uses = []
    for name, file in reports:
        try:
            uses.append(_apply(name, _read(file), os.path.relpath(file, opened.root), paths, lines, states))
        except BadReport as error:
            if opened.config.named_coverage:
                raise RunError(f"cannot use the coverage report {name}: {error}") from error
            uses.append(ReportUse(name, problem=str(error)))
    covered = {path: with_coverage(scored.files[path], each) for path, each in states.items()}
    return scored._replace(files=scored.files | covered, coverage=uses)


def with_untested_spots(review: Review, files: Mapping[str, ScoredFile]) -> Review:
    """Return the review, saying of each spot which of its lines no test runs."""

    def marked(spot: Spot) -> Spot:
        file = files[spot.path]
        is_run = statements_run(file, spot.start_line, spot.end_line)
        missed = [str(line) for line in is_run if not is_run[line]]
        which = f"line{'s' * (len(missed) > 1)} {listed(missed)}" if any(is_run.values()) else "it"
        return spot._replace(reasons=[*spot.reasons, f"no test runs {which}"]) if missed else spot

    return review._replace(spots=list(map(marked, review.spots)))


def _report_files(opened: OpenProject) -> Iterator[tuple[str, Path]]:
    if named := opened.config.named_coverage:
        return ((str(file), file) for file in dict.fromkeys(named))
    return ((name, path_within(opened.root, name, "--coverage")) for name in opened.config.coverage)


def _read(file: Path) -> Report:
    try:
        with file.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size > MAX_REPORT_BYTES:
                raise BadReport(f"it is larger than {MAX_REPORT_BYTES >> 20} MiB")
            return read_report(stream.read())
    except OSError as error:
        raise BadReport(error.strerror) from error


def _lines_by_path(opened: OpenProject, scored: ScoredFiles) -> dict[str, list[bytes]]:
    lines = {}
    with closing(FileReader(opened.root)) as reader:
        for task in scored.tasks:
            with suppress(Unscannable):
                if task.path in scored.files:
                    lines[task.path] = decode_source(reader.raw(task.entry)).splitlines()
    return lines


def _apply(
    name: str,
    report: Report,
    place: str,
    paths: Collection[str],
    lines: Mapping[str, list[bytes]],
    states: dict[str, Ints],
) -> ReportUse:
    """Merge a report, which lies at `place`, into the `states` of the lines of the scored files."""
    matched, ambiguous = match_paths(report.names, report.roots, paths, place)
    if not report.names:
        raise BadReport("it names no file")
    if ambiguous and not matched:
        raise BadReport(f"{ambiguous[0]} could be any of several files; put the report in the folder that it is about")
    if not matched:
        first = next(iter(report.names))
        raise BadReport(f"none of the files that it names matches one in this project; the first is {first}")
    outdated = {}
    for named, path in matched.items():
        if path in lines:
            try:
                found = line_states(report.entries_of(named), lines[path])
                states[path] = np.maximum(found, states.get(path, 0))
            except Outdated as proof:
                outdated[path] = str(proof)
    return ReportUse(name, len(report.names), len(matched), tuple(ambiguous), tuple(sorted(outdated.items())))
