"""`codedefect baseline`."""

from dataclasses import replace
from typing import Any

import click

from codedefect.cli import console
from codedefect.cli.options import Options, scanning_options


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
    from codedefect.checks.baseline import baseline_text
    from codedefect.checks.known import entries_of
    from codedefect.reports.words import notices
    from codedefect.scoring.reasons import counted

    project, scanned = scanner.project, {file.path for file in result.files}
    entries = entries_of(result.findings)
    for entry in scanner.baseline.entries if scanner.baseline else ():
        is_gone = project.covers(entry.path) and not (project.root / entry.path).exists()
        if entry.path not in scanned and not is_gone:
            entries.append(entry)
    path = options.baseline_path(project, scanner.config)
    console.write(baseline_text(result.weights, entries), path)
    for notice in notices(result):
        console.say(notice)
    console.say(f"wrote {counted(sum(len(entry.values) for entry in entries), 'finding')} to {path}")
