"""The `codedefect trend` command, which shows how the activity and the code have changed by quarter."""

from pathlib import Path
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import Options, cache_option, file_options, output_option, tests_option
from codedefect.cli.output import write

_MAX_QUARTERS = 100


@click.command(short_help="Show by quarter whether the code is getting better.")
@click.option(
    "--quarters",
    type=click.IntRange(1, _MAX_QUARTERS),
    default=8,
    show_default=True,
    metavar="N",
    help="How many calendar quarters, ending with HEAD's.",
)
@click.option(
    "--format", "format_name", type=click.Choice(["table", "json", "markdown"]), default="table", show_default=True
)
@click.option(
    "--top",
    type=click.IntRange(0),
    default=5,
    show_default=True,
    metavar="N",
    help="How many functions and folders each list has; 0 for all.",
)
@output_option
@file_options
@tests_option
@cache_option
def trend(quarters: int, format_name: str, top: int, output: Path | None, **given: Any) -> None:
    """Show the changes, fixes, complex code and findings of each quarter, and what got better or worse.

    It reads only git's history, and leaves the work tree alone.
    """
    with console.progress() as progress:
        opened = Options(**given).open(progress)
        from codedefect.pipelines.trend.trend import trend as run
        from codedefect.records.scan import failure_errors
        from codedefect.reports import trend as report
        from codedefect.reports.phrases import skip_notices

        result = run(opened, quarters, top)
    write(getattr(report, f"as_{format_name}")(result, console.view_for(output)), output)
    for notice in (*result.notes, *skip_notices(result.skipped)):
        console.say(notice)
    console.raise_first_error(failure_errors(result.skipped))
