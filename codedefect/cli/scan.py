"""`codedefect scan`."""

import importlib
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import click

from codedefect.cli import console
from codedefect.cli.options import Options, output_option, scanning_options, select_option
from codedefect.cli.output import write
from codedefect.errors import RunError
from codedefect.levels import LEVELS
from codedefect.reports import FORMATS, MOST_MAPPED_CLASSES, MOST_QUOTED

_TOP = {"table": 10, "markdown": 10}


@click.command()
@click.option("--format", "format_name", type=click.Choice(FORMATS), default="table", show_default=True)
@output_option
@click.option(
    "--top",
    type=click.IntRange(0),
    metavar="N",
    help="How many to rank; 0 for all.  [default: 10, all in JSON and HTML]",
)
@click.option(
    "--sort",
    type=click.Choice(["risk", "density"]),
    default="risk",
    help="Density is expected fixes per line.  [default: risk]",
)
@click.option("--group-by", type=click.Choice(["folder"]), help="Sum the risk of each folder's files.")
@click.option("--diff", metavar="REF", help="Only what changed since the merge base with REF.")
@click.option("--staged", is_flag=True, help="Only what is staged, as it stands in the index.")
@click.option("--fail-on", type=click.Choice(LEVELS), help="Exit with 1 on a blocking finding of this level or higher.")
@click.option("--no-classify", is_flag=True, help="Do not say what the riskiest files do.")
@select_option
@scanning_options
@click.pass_context
def scan(
    ctx: click.Context,
    /,
    format_name: str,
    output: Path | None,
    top: int | None,
    sort: Literal["risk", "density"],
    group_by: str | None,
    diff: str | None,
    staged: bool,
    no_classify: bool,
    **options: Any,
) -> None:
    """Rank files and functions by their chance of a bug fix within 12 months.

    Exits with 0, with 1 if --fail-on is met, or with 2 if the run itself failed.
    """
    if diff is not None and staged:
        raise RunError("--diff and --staged each name a change; give one of them")
    with console.progress() as progress:
        scanner = Options(**options).scanner(progress)
        from codedefect.change_scanner import scan_change
        from codedefect.files.changed import change_since, staged_change
        from codedefect.reports.words import notices
        from codedefect.scanner import MOST_CLASSIFIED

        classified, quoted = (MOST_MAPPED_CLASSES, MOST_QUOTED) if format_name == "html" else (MOST_CLASSIFIED, 0)
        scanner = replace(scanner, most_classified=0 if no_classify else classified, most_quoted=quoted)
        if staged:
            result = scan_change(scanner, staged_change(scanner.project))
        elif diff is not None:
            result = scan_change(scanner, change_since(scanner.project, diff))
        else:
            result = scanner.scan()
    view = console.view_for(output)
    view = replace(view, top=_TOP.get(format_name, 0) if top is None else top, sort=sort, by_folder=bool(group_by))
    write(importlib.import_module(f"codedefect.reports.{format_name}").render(result, view), output)
    for notice in notices(result):
        console.say(notice)
    console.fail_if(result.errors)
    if scanner.config.fail_on:
        project = scanner.project
        console.fail_if(scanner.unchecked(result, result.touched is not None or project.targets == project.named_files))
    if result.blocking(scanner.config.fail_on):
        ctx.exit(console.FAILED_GATE)
