"""The `codedefect metrics` command, which prints the code metrics of every file and function."""

from pathlib import Path
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import Options, file_options, output_option, tests_option
from codedefect.cli.output import write

_TABLE_COLUMNS = ("lines", "cyclomatic", "cognitive", "nesting", "parameters", "halstead_volume", "maintainability")
_TABLE_ROWS = 20


@click.command(short_help="List the most complex files and functions.")
@click.option(
    "--format", "format_name", type=click.Choice(["table", "json", "csv"]), default="table", show_default=True
)
@click.option(
    "--columns", metavar="NAMES", help="Metrics parted by commas, or `all`.  [default: seven in a table, else all]"
)
@click.option("--sort", metavar="NAME", help="Put the worst by this metric first.  [default in a table: cyclomatic]")
@click.option(
    "--top",
    type=click.IntRange(0),
    metavar="N",
    help="How many files and functions to list; 0 for all.  [default: 20 in a table, else all]",
)
@output_option
@file_options
@tests_option
def metrics(
    format_name: str, columns: str | None, sort: str | None, top: int | None, output: Path | None, **given: Any
) -> None:
    """Measure every file and function, and list the worst. This needs neither git nor the weights."""
    with console.progress() as progress:
        opened = Options(**given).open(progress)
        from codedefect.base.validation import require_known
        from codedefect.pipelines.per_file import measure_project
        from codedefect.records.metrics import ALL_METRICS
        from codedefect.records.scan import failure_errors
        from codedefect.reports import measures, phrases

        default = _TABLE_COLUMNS if format_name == "table" else ALL_METRICS
        wanted = ALL_METRICS if columns == "all" else (columns or "").replace(",", " ").split() or default
        for name in wanted:
            require_known(name, ALL_METRICS, "metric", "--columns")
        if top is None:
            top = _TABLE_ROWS if format_name == "table" else 0
        if sort is None and (top or format_name == "table"):
            sort = "cyclomatic" if "cyclomatic" in wanted else wanted[0]
        if sort is not None and sort not in wanted:
            require_known(sort, ALL_METRICS, "metric", "--sort")
            wanted = [*wanted, sort]
        result = measure_project(opened, wanted)
    render = getattr(measures, f"as_{format_name}")
    write(render(result, measures.Listing(wanted, sort, top), console.view_for(output)), output)
    unread = {path: file.unread_lines for path, file in result.files.items()}
    unlisted = phrases.left_out(result.skipped) if format_name == "csv" else []
    for notice in (*phrases.skip_notices(result.skipped), *phrases.unread_notices(unread), *unlisted):
        console.say(notice)
    console.raise_first_error(failure_errors(result.skipped))
