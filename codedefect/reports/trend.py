"""The reports of `codedefect trend`, for a terminal, as Markdown or as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from codedefect.records.trend import CodeState, FolderMove, FunctionMove, Trend
from codedefect.reports import View, json, markdown, trend_text
from codedefect.reports.groups import folder_fields
from codedefect.reports.terminal import Cell, TerminalPage

_BARS = "▁▂▃▄▅▆▇█"
_BY_COMPLEXITY, _BY_SHARE = "cyclomatic complexity", "share of their code in complex functions"


def _chart(values: Sequence[float | None]) -> str:
    """Return a bar for each quarter, from the lowest value to the highest. A range under a tenth is not blown up."""
    known = [value for value in values if value is not None]
    low, high = min(known, default=0), max(known, default=0)
    scale = (len(_BARS) - 1) / (max(high - low, high / 10) or 1)
    return "".join(" " if value is None else _BARS[round((value - low) * scale)] for value in values)


def _rows(trend: Trend) -> list[Sequence[str]]:
    """Return the table of quarters, with its headings first and its charts last."""
    names = ["Quarter", *(quarter.name for quarter in trend.quarters), ""]
    names[-2] += " so far"
    rows = list(
        zip(names, *([each.title, *each.cells, _chart(each.values)] for each in trend_text.columns(trend)), strict=True)
    )
    return [*rows] if len(trend.quarters) > 1 else [*rows[:-1]]


def as_table(trend: Trend, view: View) -> str:
    page, rows = TerminalPage(view), _rows(trend)
    page.paragraph(*trend_text.headline(trend))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, (name, *cells) in enumerate(rows):
        figures = (cell.rjust(width + 2) for cell, width in zip(cells, widths[1:], strict=True))
        page.verbatim([(name.ljust(widths[0]) + "".join(figures), "plain" if number else "strong")])
    page.lines.append("")
    for (title, moves), look in zip(trend_text.function_lists(trend).items(), ("low", "high"), strict=True):
        told = [(move, *trend_text.function_cells(move)) for move in moves]
        table: list[list[Cell]] = [
            [(values, look), (x.name, "strong"), (f"{x.path}:{x.line}", "place"), (f"{when}: {why}", "prose")]
            for x, values, when, why in told
        ]
        page.section(title, f"({_BY_COMPLEXITY})", table)
    for (title, folders), look in zip(trend_text.folder_lists(trend).items(), ("low", "high"), strict=True):
        table = [
            [(shares, look), (x.name, "place"), (why, "prose")]
            for x in folders
            for shares, why in [trend_text.folder_cells(x)]
        ]
        page.section(title, f"({_BY_SHARE})", table)
    table = [[(f"{x.earlier_changes} → {x.later_changes}", "plain"), (x.name, "place")] for x in trend.busier_folders]
    page.section("Busier folders", "(changes in each half of the period; this is not worse code)", table)
    return page.text(trend_text.key(trend))


def as_markdown(trend: Trend, view: View) -> str:
    heads, *rows = _rows(trend)
    parts = [
        "## codedefect trend",
        *trend_text.headline(trend),
        *(f"> {markdown.escaped(note)}" for note in trend.notes),
    ]
    parts += [markdown.table(heads, rows), trend_text.key(trend)]
    for title, moves in trend_text.function_lists(trend).items():
        cells = [
            (
                markdown.code(x.name),
                markdown.code(f"{x.path}:{x.line}"),
                *map(markdown.escaped, trend_text.function_cells(x)),
            )
            for x in moves
        ]
        parts += markdown.section(title, ("Function", "Where", "Complexity", "When", "How"), cells)
    for title, folders in trend_text.folder_lists(trend).items():
        cells = [(markdown.code(x.name), *map(markdown.escaped, trend_text.folder_cells(x))) for x in folders]
        parts += markdown.section(title, ("Folder", "Complex", "Why"), cells)
    cells = [(markdown.code(x.name), str(x.earlier_changes), str(x.later_changes)) for x in trend.busier_folders]
    parts += markdown.section("Busier folders", ("Folder", "Changes, first half", "Second half"), cells)
    return "\n\n".join(parts) + "\n"


def as_json(trend: Trend, view: View) -> Iterator[bytes]:
    quarters = [
        {
            "quarter": each.name,
            "changes": each.changes,
            "fixes": each.fixes,
            "fix_share": each.fix_share,
            "commit": each.commit,
            **_code_fields(each.code),
            "findings": each.findings,
        }
        for each in trend.quarters
    ]
    fields = {
        "quarters": quarters,
        "better_functions": list(map(_function_fields, trend.better_functions)),
        "worse_functions": list(map(_function_fields, trend.worse_functions)),
        "better_folders": list(map(_folder_fields, trend.better_folders)),
        "worse_folders": list(map(_folder_fields, trend.worse_folders)),
        "busier_folders": [
            folder_fields(name) | {"earlier_changes": earlier, "later_changes": later}
            for name, earlier, later in trend.busier_folders
        ],
        "notes": trend.notes,
    }
    return json.document(fields, trend.skipped)


def _code_fields(code: CodeState) -> dict[str, Any]:
    return {
        "lines": code.lines,
        "complex_lines": code.complex_lines,
        "complex_functions": code.complex_functions,
        "complex_share": code.complex_share,
    }


def _function_fields(move: FunctionMove) -> dict[str, Any]:
    return {
        "path": move.path,
        "name": move.name,
        "line": move.line,
        "first_quarter": move.first_quarter,
        "last_quarter": move.last_quarter,
        "before": move.before,
        "after": move.after,
        "now": move.now,
        "split_off": [{"name": name, "complexity": value} for name, value in move.parts],
        "cause": move.cause and json.fix_fields(move.cause),
    }


def _folder_fields(move: FolderMove) -> dict[str, Any]:
    states = {"before": _code_fields(move.before), "after": _code_fields(move.after)}
    return folder_fields(move.name) | states | {"main_file": move.main_file}
