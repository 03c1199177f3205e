"""`codedefect metrics`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import FileOptions, file_options, output_option, tests_option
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
def metrics(format_name: str, columns: str | None, output: Path | None, include_tests: bool, **given: Any) -> None:
    """Measure every file and function. This needs neither git nor the weights."""
    options = FileOptions(**given)
    project, config = options.project_and_config(include_tests)
    from codedefect.checks.rule import CODE_METRICS
    from codedefect.measurer import MORE_METRICS, Measurer
    from codedefect.reports import measures, words
    from codedefect.results import failures
    from codedefect.schema import require_known
    from codedefect.survey import survey

    known = (*CODE_METRICS, *MORE_METRICS)
    default = _TABLE_COLUMNS if format_name == "table" else known
    wanted = known if columns == "all" else (columns or "").replace(",", " ").split() or default
    for name in wanted:
        require_known(name, known, "metric", "--columns")
    with console.progress() as progress:
        start = partial(Measurer, project.root, config.include_tests, wanted)
        result = survey(project, config, start, options.processes, progress)
    render = getattr(measures, f"as_{format_name}")
    write(render(result, wanted, console.view_for(output)), output)
    broken = [path for path, file in result.files.items() if file.has_syntax_error]
    unlisted = words.left_out(result.skipped) if format_name == "csv" else []
    for notice in (*words.skip_notices(result.skipped), *words.syntax_notices(broken), *unlisted):
        console.say(notice)
    console.fail_if(failures(result.skipped))
