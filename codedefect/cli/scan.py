"""The `codedefect scan` command, which ranks files and functions by risk and reports findings."""

import importlib
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import click

from codedefect.base.errors import RunError
from codedefect.cli import console
from codedefect.cli.options import Options, coverage_option, output_option, scanning_options, select_option
from codedefect.cli.output import write
from codedefect.records.levels import LEVELS
from codedefect.reports import FORMATS

_DEFAULT_TOP = {"table": 10, "concise": 10, "markdown": 10}
_WITH_CLASSES, _RANKINGS_WITH_CLASSES = ("json", "sarif", "html"), ("table", "markdown")


@click.command(short_help="Rank files and functions by risk, or review a change.")
@click.option("--format", "format_name", type=click.Choice(FORMATS), default="table", show_default=True)
@output_option
@click.option(
    "--top",
    type=click.IntRange(0),
    metavar="N",
    help="How many to rank; 0 for all. For a change, it also unfolds the report.  [default: 10, all in JSON and HTML]",
)
@click.option(
    "--sort",
    type=click.Choice(["risk", "density", "untested"]),
    default="risk",
    help="Density is expected fixes per line; untested, those on lines that no test runs.  [default: risk]",
)
@click.option("--group-by", type=click.Choice(["folder", "owner"]), help="Sum by folder, or by owner in CODEOWNERS.")
@click.option("--diff", metavar="REF", help="Review what changed since the merge base with REF.")
@click.option("--staged", is_flag=True, help="Review what is staged, as it stands in the index.")
@click.option("--fail-on", type=click.Choice(LEVELS), help="Exit with 1 on a blocking finding of this level or higher.")
@click.option("--no-classify", is_flag=True, help="Do not say what the riskiest files do.")
@click.option("--no-source", is_flag=True, help="Write the HTML page without any source code.")
@click.option("--no-trend", is_flag=True, help="Write the HTML page without the trend, which is faster.")
@select_option
@coverage_option
@scanning_options
@click.pass_context
def scan(
    ctx: click.Context,
    /,
    format_name: str,
    output: Path | None,
    top: int | None,
    sort: Literal["risk", "density", "untested"],
    group_by: Literal["folder", "owner"] | None,
    diff: str | None,
    staged: bool,
    **given: Any,
) -> None:
    """Rank files and functions by their chance of a bug fix within 12 months.

    Exits with 0, with 1 if --fail-on is met, or with 2 if the run itself failed.
    """
    no_classify, no_source, no_trend = map(given.pop, ("no_classify", "no_source", "no_trend"))
    if diff is not None and staged:
        raise RunError("--diff and --staged each name a change; give one of them")
    if not (is_page := format_name == "html") and (no_source or no_trend):
        raise RunError("--no-source and --no-trend are for --format html")
    with console.progress() as progress:
        options = Options(**given)
        project = options.project()
        from codedefect.pipelines.annotating import CLASSIFIED_FILES, CLASSIFIED_FOR_PAGE, Annotations
        from codedefect.pipelines.change import scan_change
        from codedefect.pipelines.completeness import run_errors
        from codedefect.pipelines.knowing import with_owners
        from codedefect.pipelines.scan import scan_project
        from codedefect.reports.phrases import notices
        from codedefect.reports.review import verdict
        from codedefect.workspace.changes import change_since, staged_change
        from codedefect.workspace.owners import read_owners

        change = staged_change(project) if staged else None if diff is None else change_since(project, diff)
        shows_classes = format_name in _WITH_CLASSES or (format_name in _RANKINGS_WITH_CLASSES and not change)
        classified = (CLASSIFIED_FOR_PAGE if is_page else CLASSIFIED_FILES) * (shows_classes and not no_classify)
        annotations = Annotations(classified, sort if is_page and not no_source else None, top or 0)
        opened = options.open(progress, project, change.revision if change else None)
        if sort == "untested" and not opened.config.has_coverage:
            raise RunError("--sort untested needs a report: pass --coverage FILE, or set `coverage` in the config")
        owners = read_owners(project.root) if group_by == "owner" else None
        result = scan_change(opened, change, annotations) if change else scan_project(opened, annotations)
        result = with_owners(opened, result, owners) if owners else result
        if is_page:
            from codedefect.pipelines.page import with_page_parts

            result = with_page_parts(opened, result, change, with_trend=not no_trend)
    view = console.view_for(output)
    view = replace(view, top=_DEFAULT_TOP.get(format_name, 0) if top is None else top, is_short=top is None)
    view = replace(view, sort=sort, group_by=group_by, with_source=not no_source)
    report = importlib.import_module(f"codedefect.reports.{format_name}")
    write(report.render(result, view), output)
    if format_name == "concise" and result.review:  # it belongs to no line
        console.say(verdict(result.review))
    for notice in (*notices(result), *(report.own_notices(result) if format_name in ("sarif", "html") else ())):
        console.say(notice)
    console.raise_first_error(run_errors(opened, result, is_gate=bool(opened.config.fail_on)))
    if result.blocking(opened.config.fail_on):
        ctx.exit(console.EXIT_FINDINGS)
