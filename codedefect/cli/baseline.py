"""`codedefect baseline`."""

from dataclasses import replace
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import Options, scanning_options
from codedefect.cli.output import write


@click.command()
@scanning_options
def baseline(**given: Any) -> None:
    """Accept today's findings, so that scans report only what is new or worse.

    Commit the file that this writes. With PATHS, the entries of all other files stay as they are.
    """
    options = Options(**given)
    with console.progress() as progress:
        scanner = options.scanner(progress, creating_baseline=True)
        result = replace(scanner, baseline=None).scan()
    from codedefect.checks.baseline import baseline_text, renewed_entries
    from codedefect.files.find import gone_files
    from codedefect.reports.words import notices
    from codedefect.scoring.reasons import counted

    console.fail_if(result.errors)
    project, earlier = scanner.project, scanner.baseline.entries if scanner.baseline else []
    gone = gone_files(project, filter(project.covers, {entry.path for entry in earlier}))
    entries = renewed_entries([entry for entry in earlier if entry.path not in gone], result)
    path = options.baseline_path(project, scanner.config)
    write(baseline_text(result.weights, entries), path)
    for notice in notices(result):
        console.say(notice)
    console.say(f"wrote {counted(sum(len(entry.values) for entry in entries), 'finding')} to {path}")
