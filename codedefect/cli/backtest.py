"""The `codedefect backtest` command, which checks a past ranking against the fixes that followed."""

from pathlib import Path
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import Options, cache_option, file_options, output_option, weights_option
from codedefect.cli.output import write


@click.command(short_help="Check the ranking against the fixes of the past year.")
@click.option("--months", type=click.IntRange(1), default=12, show_default=True, help="How far before HEAD to go back.")
@click.option("--format", "format_name", type=click.Choice(["table", "json"]), default="table", show_default=True)
@output_option
@file_options
@cache_option
@weights_option
def backtest(months: int, format_name: str, output: Path | None, **given: Any) -> None:
    """Score the repository as it once stood, and say how that ranking fared against the fixes that followed.

    It also grades the reviews of the changes in the year before. The work tree is left alone.
    """
    with console.progress() as progress:
        opened = Options(**given).open(progress)
        from codedefect.pipelines.backtest import backtest as run
        from codedefect.records.scan import failure_errors
        from codedefect.reports import backtest as report
        from codedefect.reports.phrases import skip_notices

        result = run(opened, months)
    text = report.as_json(result) if format_name == "json" else report.as_table(result, console.view_for(output))
    write(text, output)
    for notice in filter(None, [result.note, *skip_notices(result.skipped)]):
        console.say(notice)
    console.raise_first_error(failure_errors(result.skipped))
