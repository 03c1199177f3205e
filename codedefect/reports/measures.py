"""The reports of `codedefect metrics`, as a terminal table, JSON or CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from click import style

from codedefect.base.wording import counted
from codedefect.pipelines.per_file import FileResults
from codedefect.reports import View, phrases, printable
from codedefect.reports.json import document
from codedefect.reports.terminal import TerminalPage
from codedefect.source.languages.table import TREE_SITTER
from codedefect.workers.measurer import FileMetrics

_FIELDS = ("path", "language", "parser", "name", "start_line", "end_line", "grade", "maintainability_grade")


def as_json(survey: FileResults[FileMetrics], columns: Sequence[str], view: View) -> Iterator[bytes]:
    files = (
        {
            "path": path,
            "language": file.language,
            "parser": file.parser,
            "syntax_error": bool(file.unread_lines),
            "unread_lines": file.unread_lines,
            **_record(file, 0),
        }
        for path, file in survey.files.items()
    )
    functions = (
        {
            "path": path,
            "name": file.names[unit],
            "start_line": file.start_lines[unit],
            "end_line": file.end_lines[unit],
            **_record(file, unit),
        }
        for path, file in survey.files.items()
        for unit in range(1, len(file.names))
    )
    return document({"files": files, "functions": functions}, survey.skipped)


def _record(file: FileMetrics, unit: int) -> dict[str, Any]:
    metrics = {name: value for name, column in file.metrics.items() if (value := column[unit]) is not None}
    return {"grade": file.grades[unit], "maintainability_grade": file.maintainability_grades[unit], "metrics": metrics}


def as_csv(survey: FileResults[FileMetrics], columns: Sequence[str], view: View) -> str:
    """Return CSV with a row for each file and each function. In a file's row, the name is empty."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow((*_FIELDS, *columns))
    for path, file in survey.files.items():
        file_cells = _cell(path), file.language, file.parser
        unit_columns = (
            map(_cell, file.names),
            file.start_lines,
            file.end_lines,
            file.grades,
            file.maintainability_grades,
        )
        writer.writerows((*file_cells, *row) for row in zip(*unit_columns, *_values(file, columns), strict=True))
    return text.getvalue()


def _cell(text: str) -> str:
    """Escape text for a CSV cell. A leading apostrophe keeps a spreadsheet from running it as a formula."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + printable(text)


def _values(file: FileMetrics, columns: Sequence[str]) -> list[Sequence[float | None]]:
    return [file.metrics.get(name) or [None] * len(file.names) for name in columns]


def as_table(survey: FileResults[FileMetrics], columns: Sequence[str], view: View) -> str:
    heads = [name.removeprefix("halstead_") for name in columns]
    layout = "  ".join(f"{{:>{max(len(head), 7)}}}" for head in heads) + "  {:^5}  {}"
    page = TerminalPage(view)
    page.lines += [layout.format(*heads, "grade", "file or function")] if survey.files else []
    for path, file in survey.files.items():
        shown = printable(path)
        names = [
            f"  {printable(name)}  {shown}:{line}" for name, line in zip(file.names, file.start_lines, strict=True)
        ]
        names[0] = style(shown, fg="cyan") if view.colour else shown
        names[0] += f"  (by {file.parser})" * (file.parser != TREE_SITTER)
        grades = [grade or "-" for grade in file.grades]
        page.lines += map(
            layout.format, *(map(_number, each) for each in _values(file, columns)), grades, names, strict=False
        )
    page.lines += [""] * bool(survey.files)
    functions = sum(len(file.names) - 1 for file in survey.files.values())
    measured = f"Measured {counted(len(survey.files), 'file')} and {counted(functions, 'function')}."
    return page.text(measured, *phrases.left_out(survey.skipped))


def _number(value: float | None) -> float | str:
    return "-" if value is None else value if value < 10 else round(value)
