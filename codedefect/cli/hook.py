"""The `codedefect hook` command, which git runs through pre-commit, prek, lefthook or a script."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from codedefect.base.errors import RunError
from codedefect.base.wording import baseline_command
from codedefect.cli import console
from codedefect.cli.options import Options, scanning_options, select_option
from codedefect.cli.output import write

if TYPE_CHECKING:
    from codedefect.pipelines.open_project import OpenProject
    from codedefect.records.scan import Finding, Scan


@click.command(short_help="Check a commit or a push, from a git hook.")
@click.option("--gate", is_flag=True, help="Fail on new or worse findings. Without it, this only advises.")
@select_option
@scanning_options
@click.pass_context
def hook(ctx: click.Context, /, gate: bool, **given: Any) -> None:
    """Check what is being committed or pushed, and say nothing if there is nothing to say.

    Run by hand, it checks what is staged. If nothing is, it compares PATHS with the baseline.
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
    """Scan, print any findings, and return whether they block the commit or push."""
    # The paths come from a hook's framework and not from the user, and a file may be missing from the work tree.
    whole = replace(options, paths=()).project()
    from codedefect.pipelines.change import scan_change_for_hook
    from codedefect.pipelines.scan import scan_project
    from codedefect.workspace.hook_runs import changes_to_judge, files_to_report

    passed = whole.narrowed_to(options.paths) if options.paths else whole
    changes = changes_to_judge(passed)
    verdicts = []
    for change in [None] if changes is None else changes:
        with console.progress() as progress:
            opened = options.open(progress, whole, change.revision if change else None)
            opened = opened.with_targets(files_to_report(passed, change))
            if gate:
                opened = replace(opened, config=replace(opened.config, fail_on=opened.config.fail_on or "warning"))
            result = scan_change_for_hook(opened, change) if change else scan_project(opened)
        verdicts.append(_report(opened, result, gate))
    return any(verdicts)


def _report(opened: OpenProject, result: Scan, gate: bool) -> bool:
    """Print the findings and notices of one scan, and return whether it blocks."""
    from codedefect.pipelines.completeness import run_errors
    from codedefect.reports.phrases import hook_notices
    from codedefect.reports.table import render_for_hook

    write(render_for_hook(result, console.view_for(), gate))
    for notice in hook_notices(result):
        console.say(notice)
    console.raise_first_error(run_errors(opened, result, is_gate=True))
    is_blocked = gate and result.blocking(opened.config.fail_on)
    if result.findings and result.touched is None and not opened.baseline_path.exists():
        console.say("there is no baseline, so old findings are listed too; run `codedefect baseline` to accept them")
    elif is_blocked:
        console.say(_ways_forward([finding for finding in result.findings if finding.rule.blocks]))
    return is_blocked


def _ways_forward(findings: list[Finding]) -> str:
    rule = findings[0].rule.id
    command = baseline_command(finding.unit.path for finding in findings)
    return (
        f"`codedefect rules {rule}` says what to do. To accept a finding, add a `codedefect: ignore[{rule}]` comment, "
        f"or run `{command}` and commit the baseline too"
    )
