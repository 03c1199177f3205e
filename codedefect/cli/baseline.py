"""The `codedefect baseline` command, which records the current findings as accepted."""

from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import Options, coverage_option, scanning_options
from codedefect.cli.output import write


@click.command(short_help="Accept today's findings.")
@click.option("--again", is_flag=True, help="Also renew unchanged entries, so that a revert to accepted code passes.")
@coverage_option
@scanning_options
def baseline(again: bool, **given: Any) -> None:
    """Accept today's findings, so that scans report only what is new or worse.

    Commit the file that this writes. With PATHS, the entries of all other files stay as they are.
    """
    with console.progress() as progress:
        opened = Options(**given).open(progress)
        from codedefect.base.wording import counted
        from codedefect.checks.baseline import baseline_text
        from codedefect.pipelines.baseline import renew_baseline
        from codedefect.reports.phrases import notices

        result, entries = renew_baseline(opened, again)
    console.raise_first_error(result.errors)
    path = opened.baseline_path
    write(baseline_text(result.weights, entries), path)
    for notice in notices(result):
        console.say(notice)
    console.say(f"wrote {counted(sum(len(entry.values) for entry in entries), 'finding')} to {path}")
