"""The `codedefect mcp` command, which serves read-only tools to a coding agent on stdin and stdout."""

import multiprocessing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from codedefect.base.errors import RunError
from codedefect.cli.options import Options, cache_option, config_option, tests_option, weights_option


@click.command(short_help="Answer a coding agent's questions, as an MCP server.")
@click.argument("folder", default=".", type=click.Path(path_type=Path, file_okay=False))
@config_option
@tests_option
@cache_option
@weights_option
def mcp(folder: Path, **given: Any) -> None:
    """Answer a coding agent's questions about the code in FOLDER, on stdin and stdout. It changes no file."""
    if not find_spec("mcp"):
        raise RunError("this needs the extra `mcp`: install codedefect with `pip install '.[mcp]'`")
    options = Options(paths=[folder], **given)
    options.project()
    from codedefect.cli.mcp_tools import server
    from codedefect.pipelines.live import LiveProject
    from codedefect.pipelines.open_project import OpenProject
    from codedefect.workspace.project import Project, find_project

    def open_folder() -> OpenProject:
        project = find_project([folder])
        if project.why_no_git:  # the root would otherwise depend on where the agent's host starts the server
            project = Project(folder.resolve(), why_no_git=project.why_no_git)
        return options.open(lambda done, total: None, project)

    multiprocessing.set_start_method("spawn", force=True)  # the server has threads, which a fork would not copy
    server(LiveProject(open_folder)).run()
