"""The reports of `codedefect metrics`, as a terminal table, JSON or CSV."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from click import style

from codedefect.base.wording import counted
from codedefect.pipelines.per_file import FileResults
from codedefect.records.metrics import LOW_IS_WORSE
from codedefect.reports import View, phrases, printable
from codedefect.reports.json import document
from codedefect.reports.terminal import TerminalPage
from codedefect.source.languages.table import LINES, LIZARD
from codedefect.workers.measurer import FileMetrics

_FIELDS = ("path", "language", "parser", "name", "start_line", "end_line", "grade", "maintainability_grade")
_PARSER_NOTES = {LIZARD: "  (measured by lizard)", LINES: "  (not parsed)"}


class Listing(NamedTuple):
    """Which metrics to show, and for which files and functions."""

    columns: Sequence[str]
    sort: str | None  # None: by path and line
    top: int  # 0: all


_Place = tuple[str, FileMetrics, int]  # a path, its file, and the number of a unit in it


def _listed(survey: FileResults[FileMetrics], listing: Listing) -> tuple[list[_Place], list[_Place]]:
    """Return the files and the functions to list, worst first. A full list ends with those that lack the metric."""
    files = [(path, file, 0) for path, file in survey.files.items()]
    functions = [(path, file, unit) for path, file, _ in files for unit in range(1, len(file.names))]
    if not (name := listing.sort):
        return files, functions
    sign = 1 if name in LOW_IS_WORSE else -1

    def rank(place: _Place) -> float:
        value = _value(place, name)
        return math.inf if value is None else sign * value

    def worst(places: list[_Place]) -> list[_Place]:
        ranked = sorted(places, key=rank)
        return [place for place in ranked[: listing.top] if rank(place) < math.inf] if listing.top else ranked

    return worst(files), worst(functions)


def _value(place: _Place, name: str) -> float | None:
    _, file, unit = place
    return file.metrics[name][unit] if name in file.metrics else None


def as_json(survey: FileResults[FileMetrics], listing: Listing, view: View) -> Iterator[bytes]:
    listed_files, listed_functions = _listed(survey, listing)
    files = (
        {
            "path": path,
            "language": file.language,
            "parser": file.parser,
            "syntax_error": bool(file.unread_lines),
            "unread_lines": file.unread_lines,
            **_record(file, 0),
        }
        for path, file, _ in listed_files
    )
    functions = (
        {
            "path": path,
            "name": file.names[unit],
            "start_line": file.start_lines[unit],
            "end_line": file.end_lines[unit],
            **_record(file, unit),
        }
        for path, file, unit in listed_functions
    )
    return document({"files": files, "functions": functions}, survey.skipped)


def _record(file: FileMetrics, unit: int) -> dict[str, Any]:
    metrics = {name: value for name, column in file.metrics.items() if (value := column[unit]) is not None}
    return {"grade": file.grades[unit], "maintainability_grade": file.maintainability_grades[unit], "metrics": metrics}


def as_csv(survey: FileResults[FileMetrics], listing: Listing, view: View) -> str:
    """Return CSV with a row for each file and each function. In a file's row, the name is empty."""
    rows = {path: _csv_rows(path, file, listing.columns) for path, file in survey.files.items()}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow((*_FIELDS, *listing.columns))
    if listing.sort:
        writer.writerows(rows[path][unit] for path, _, unit in chain(*_listed(survey, listing)))
    else:
        writer.writerows(chain(*rows.values()))
    return text.getvalue()


def _csv_rows(path: str, file: FileMetrics, columns: Sequence[str]) -> list[tuple[object, ...]]:
    of_file = _cell(path), file.language, file.parser
    places = map(_cell, file.names), file.start_lines, file.end_lines
    values = (file.metrics.get(name) or [None] * len(file.names) for name in columns)
    return [(*of_file, *row) for row in zip(*places, file.grades, file.maintainability_grades, *values, strict=True)]


def _cell(text: str) -> str:
    """Escape text for a CSV cell. A leading apostrophe keeps a spreadsheet from running it as a formula."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + printable(text)


def as_table(survey: FileResults[FileMetrics], listing: Listing, view: View) -> str:
    heads = [name.removeprefix("halstead_") for name in listing.columns]
    layout = "  ".join(f"{{:>{max(len(head), 7)}}}" for head in heads) + "  {:^5}  {}"
    page, (files, functions) = TerminalPage(view), _listed(survey, listing)
    for title, places in ("file", files), ("function", functions):
        rows = [
            layout.format(*(_number(_value(place, name)) for name in listing.columns), *_grade_and_name(place, view))
            for place in places
        ]
        page.lines += [layout.format(*heads, "grade", title), *rows, ""] * bool(rows)
    counts = len(survey.files), sum(len(file.names) - 1 for file in survey.files.values())
    measured = f"Measured {counted(counts[0], 'file')} and {counted(counts[1], 'function')}."
    if (len(files), len(functions)) != counts:
        measured += f" These are the worst by {listing.sort}; --top 0 lists all."
    return page.text(measured, *phrases.left_out(survey.skipped))


def _grade_and_name(place: _Place, view: View) -> tuple[str, str]:
    path, file, unit = place
    where = printable(path) + f":{file.start_lines[unit]}" * bool(unit)
    where = style(where, fg="cyan") if view.colour else where
    name = f"{printable(file.names[unit])}  {where}" if unit else where
    return file.grades[unit] or "-", name + _PARSER_NOTES.get(file.parser, "")


def _number(value: float | None) -> float | str:
    return "-" if value is None else value if value < 10 else round(value)
