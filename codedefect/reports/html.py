"""Render a scan as one self-contained HTML page that works offline.

The page's script builds the treemap and the tables from embedded data, which it inserts as text and never as markup.
"""

from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, FunctionLoader, StrictUndefined

from codedefect import __version__
from codedefect.base.wording import percent
from codedefect.checks.matching import key_of
from codedefect.records.scan import Scan, ScoredFile
from codedefect.records.unit import Unit
from codedefect.reports import MAX_QUOTED, View, copies, heat, phrases, printable, review
from codedefect.reports.headline import headline
from codedefect.reports.treemap import HEIGHT, WIDTH, treemap

MAX_FUNCTIONS, MAX_QUOTED_LINES = 2000, 250
_SHADE_QUANTILES = 0.5, 0.8, 0.9, 0.95
"""The quantiles of density, weighted by lines, at which the treemap steps to its next shade."""


def render(scan: Scan, view: View) -> str:
    assets = files(__package__) / "assets"
    templates = Environment(
        loader=FunctionLoader(lambda name: (assets / name).read_text("utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters |= {"printable": printable, "percent": percent}
    scored = {file.path: file for file in scan.files}
    riskiest = scan.riskiest_functions(min(view.top or MAX_QUOTED, MAX_QUOTED))
    quoted = [unit for unit in riskiest if unit.path in scan.sources]
    verdict = [review.verdict(scan.review)] if scan.review else []
    return templates.get_template("report.html").render(
        version=__version__,
        summary=[*verdict, *headline(scan, view), *phrases.summary(scan), *phrases.notices(scan)],
        data=_script_data(scan, view, quoted),
        quotes=[_quote(unit, scored[unit.path], scan.sources[unit.path]) for unit in quoted],
        exhibits=copies.exhibits(scan),
        copies=copies,
        phrases=phrases,
        width=WIDTH,
        height=HEIGHT,
    )


def _script_data(scan: Scan, view: View, quoted: list[Unit]) -> dict[str, Any]:
    """Return the data for the page's script.

    Records are arrays and not objects, to keep the page small. Functions and findings refer to their file by its index.
    """
    all_files = list(scan.riskiest_files(by=view.sort))
    row_of = {unit.path: row for row, unit in enumerate(all_files)}
    layout = treemap({unit.path: unit.metrics["lines"] for unit in all_files})
    density, lines = [unit.density for unit in all_files], [unit.metrics["lines"] for unit in all_files]
    steps = np.quantile(density, _SHADE_QUANTILES, weights=lines, method="inverted_cdf") if all_files else np.zeros(0)
    quote_of = {key_of(unit): number for number, unit in enumerate(quoted)}
    functions = list(scan.riskiest_functions(min(view.top or MAX_FUNCTIONS, MAX_FUNCTIONS), view.sort))
    unlisted = len(scan.stack.rows) - len(scan.files) - len(functions) if len(functions) == MAX_FUNCTIONS else 0

    def scores(unit: Unit) -> list[Any]:
        return [round(unit.risk, 4), round(1000 * unit.density, 2), unit.metrics["lines"], ", ".join(unit.reasons)]

    return {
        "sort": view.sort,
        "listedFiles": view.top or len(all_files),
        "folders": [[printable(name), *box] for name, box in layout.folders],
        "files": [
            [
                printable(unit.path),
                phrases.class_of(scan, unit),
                *scores(unit),
                int(steps.searchsorted(unit.density)),
                *layout.files[unit.path],
            ]
            for unit in all_files
        ],
        "functions": [
            [row_of[unit.path], printable(unit.name), unit.name_line, *scores(unit), quote_of.get(key_of(unit))]
            for unit in functions
        ],
        "findings": [
            [row_of[item.unit.path], item.start_line, item.rule.level, printable(item.rule.id), printable(item.message)]
            for item in scan.findings
            if not item.rule.is_about_copies
        ],
        "moreFunctions": unlisted,
    }


def _quote(unit: Unit, file: ScoredFile, source: str) -> dict[str, Any]:
    """Return a function's source listing. A very long function is cut to the lines around its hottest statement."""
    levels, fixes = heat.levels(heat.line_heat(heat.within(file.units, unit))), file.fixed_lines
    first = max(
        unit.start_line, min(unit.hottest_lines[0] - MAX_QUOTED_LINES // 2, unit.end_line - MAX_QUOTED_LINES + 1)
    )
    last = min(unit.end_line, first + MAX_QUOTED_LINES - 1)
    lines = [
        (line, fixes.get(line, ""), levels.get(line, 0) * heat.is_code(pieces), pieces)
        for line, pieces in enumerate(heat.highlighted(source, file.language, unit.start_line, last), unit.start_line)
        if line >= first
    ]
    is_cut = (first, last) != (unit.start_line, unit.end_line)
    return {"unit": unit, "lines": lines, "part": phrases.span(first, last) if is_cut else ""}
