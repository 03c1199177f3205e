"""The `codedefect explain` command, which shows why one function or file has its risk."""

import re
from pathlib import Path
from typing import Any

import click

from codedefect.base.errors import RunError
from codedefect.cli import console
from codedefect.cli.options import (
    Options,
    cache_option,
    config_option,
    coverage_option,
    history_option,
    output_option,
    weights_option,
)
from codedefect.cli.output import write


@click.command(short_help="Show why a file or function is risky, and its past fixes.")
@click.argument("target", metavar="PATH[:LINE|:NAME]")
@click.option("--format", "format_name", type=click.Choice(["table", "json"]), default="table", show_default=True)
@click.option("--all-lines", is_flag=True, help="Show all the source of long code, and not only its hottest lines.")
@click.option("--attention", is_flag=True, help="Also show the statements and edges that the network weighed most.")
@output_option
@coverage_option
@config_option
@history_option
@cache_option
@weights_option
def explain(target: str, format_name: str, all_lines: bool, attention: bool, output: Path | None, **given: Any) -> None:
    """Show why a file, or the function at a line or of a name, has its risk, and what to do next."""
    path, wanted = _split_target(target)
    if path.is_dir():
        raise RunError(f"{path} is a folder; explain takes one file, and `codedefect scan` ranks a folder's")
    with console.progress() as progress:
        opened = Options(paths=[path], **given).open(progress)
        from codedefect.pipelines.explain.explainer import explain as run
        from codedefect.reports import explanation, phrases

        found = run(opened, wanted)
    if format_name == "json":
        write(explanation.as_json(found), output)
    else:
        write(explanation.as_table(found, console.view_for(output), attention, all_lines), output)
    for notice in phrases.explanation_notices(found):
        console.say(notice)


def _split_target(target: str) -> tuple[Path, str]:
    """Split `PATH[:LINE|:NAME]` into the path and the rest.

    Both a path and a name can contain colons, so the path is the longest prefix that is an existing file.
    """
    cuts = [len(target), *(colon.start() for colon in reversed(list(re.finditer(":", target))))]
    cut = next((cut for cut in cuts if Path(target[:cut]).is_file()), cuts[min(1, len(cuts) - 1)])
    return Path(target[:cut]), target[cut + 1 :]
