"""`codedefect classify`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import FileOptions, cache_option, file_options, output_option, weights_option
from codedefect.cli.output import write


@click.command()
@click.option("--format", "format_name", type=click.Choice(["table", "json"]), default="table", show_default=True)
@output_option
@file_options
@cache_option
@weights_option
def classify(format_name: str, output: Path | None, no_cache: bool, weights: Path | None, **given: Any) -> None:
    """Say what each file does, tests included, and which identifiers weighed most."""
    options = FileOptions(**given)
    project, config = options.project_and_config(include_tests=True)
    from codedefect.cache import default_path
    from codedefect.classes.classifier import Classifier
    from codedefect.classes.model import load_model
    from codedefect.reports import classes, words
    from codedefect.results import failures
    from codedefect.survey import survey

    model = load_model(weights)
    with console.progress() as progress:
        start = partial(Classifier, project.root, None if no_cache else default_path(), weights)
        result = survey(project, config, start, options.processes, progress)
    if format_name == "json":
        write(classes.as_json(result, model.checksum), output)
    else:
        write(classes.as_table(result, console.view_for(output)), output)
    for notice in words.skip_notices(result.skipped):
        console.say(notice)
    console.fail_if(failures(result.skipped))
