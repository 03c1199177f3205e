"""The `codedefect metrics` command, which prints the code metrics of every file and function."""

from pathlib import Path
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import Options, file_options, output_option, tests_option
from codedefect.cli.output import write

_TABLE_COLUMNS = ("lines", "cyclomatic", "cognitive", "nesting", "parameters", "halstead_volume", "maintainability")


@click.command()
@click.option(
    "--format", "format_name", type=click.Choice(["table", "json", "csv"]), default="table", show_default=True
)
@click.option(
    "--columns", metavar="NAMES", help="Metrics parted by commas, or `all`.  [default: seven in a table, else all]"
)
@output_option
@file_options
@tests_option
def metrics(format_name: str, columns: str | None, output: Path | None, **given: Any) -> None:
    """Measure every file and function. This needs neither git nor the weights."""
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
        result = measure_project(opened, wanted)
    render = getattr(measures, f"as_{format_name}")
    write(render(result, wanted, console.view_for(output)), output)
    unread = {path: file.unread_lines for path, file in result.files.items()}
    unlisted = phrases.left_out(result.skipped) if format_name == "csv" else []
    for notice in (*phrases.skip_notices(result.skipped), *phrases.unread_notices(unread), *unlisted):
        console.say(notice)
    console.raise_first_error(failure_errors(result.skipped))
