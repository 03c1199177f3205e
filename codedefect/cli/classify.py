"""The `codedefect classify` command, which reports the purpose of each file."""

from pathlib import Path
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import Options, cache_option, file_options, output_option, weights_option
from codedefect.cli.output import write


@click.command(short_help="Say what each file is for.")
@click.option("--format", "format_name", type=click.Choice(["table", "json"]), default="table", show_default=True)
@output_option
@file_options
@cache_option
@weights_option
def classify(format_name: str, output: Path | None, **given: Any) -> None:
    """Say what each file does, tests included, and which identifiers weighed most."""
    with console.progress() as progress:
        opened = Options(include_tests=True, **given).open(progress)
        from codedefect.classify.model import load_model
        from codedefect.pipelines.per_file import classify_project
        from codedefect.records.scan import failure_errors
        from codedefect.reports import classes, phrases

        model = load_model(opened.weights)
        result = classify_project(opened)
    if format_name == "json":
        write(classes.as_json(result, model.checksum), output)
    else:
        write(classes.as_table(result, console.view_for(output)), output)
    for notice in phrases.skip_notices(result.skipped):
        console.say(notice)
    console.raise_first_error(failure_errors(result.skipped))
