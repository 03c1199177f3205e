"""The `codedefect hook` command, which the pre-commit framework runs."""

import os
from dataclasses import replace
from typing import Any

import click

from codedefect.base.errors import RunError
from codedefect.cli import console
from codedefect.cli.options import Options, scanning_options, select_option
from codedefect.cli.output import write


@click.command()
@click.option("--gate", is_flag=True, help="Fail on new or worse findings. Without it, this only advises.")
@select_option
@scanning_options
@click.pass_context
def hook(ctx: click.Context, /, gate: bool, **given: Any) -> None:
    """Check the files that pre-commit passes, and say nothing if there is nothing to say.

    Compares with PRE_COMMIT_FROM_REF if that is set, with HEAD if all the files are staged, and else with the baseline.
    """
    try:
        is_blocked = _check(Options(**given), gate)
    except RunError as error:
        if gate:
            raise
        console.say(f"error: {error}")
    else:
        ctx.exit(console.EXIT_FINDINGS if is_blocked else 0)


def _check(options: Options, gate: bool) -> bool:
    """Scan, print any findings, and return whether they block the commit."""
    with console.progress() as progress:
        # Open the project without the paths, and narrow it below. They come from pre-commit, not from the user,
        # and a staged file may be missing from the work tree.
        opened = replace(options, paths=()).open(progress)
        from codedefect.pipelines.change import scan_change
        from codedefect.pipelines.completeness import run_errors
        from codedefect.pipelines.scan import scan_project
        from codedefect.reports.phrases import hook_notices
        from codedefect.reports.table import render_findings
        from codedefect.workspace.changes import change_since, staged_change

        project = opened.project.narrowed_to(options.paths) if options.paths else opened.project
        opened = opened.with_targets(project)
        if ref := os.environ.get("PRE_COMMIT_FROM_REF"):
            result = scan_change(opened, change_since(project, ref))
        else:
            staged = staged_change(project)
            is_commit = not options.paths or project.targets <= staged.files.keys()
            result = scan_change(opened, staged) if is_commit else scan_project(opened)
    write(render_findings(result, console.view_for()))
    for notice in hook_notices(result):
        console.say(notice)
    console.raise_first_error(run_errors(opened, result, is_gate=True))
    is_blocked = gate and result.blocking(opened.config.fail_on or "warning")
    if result.findings and result.touched is None and not opened.baseline_path.exists():
        console.say("there is no baseline, so old findings are listed too; run `codedefect baseline` to accept them")
    elif is_blocked:
        console.say("`codedefect rules ID` says what to do; a `codedefect: ignore[ID]` comment accepts a finding")
    return is_blocked
