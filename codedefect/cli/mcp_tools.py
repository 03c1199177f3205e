"""The tools of `codedefect mcp`. Their docstrings are what an agent reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Annotated, Any, Literal, override

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from codedefect import __version__
from codedefect.base.errors import RunError
from codedefect.pipelines.live import LiveProject
from codedefect.reports import View, agent, printable

_INSTRUCTIONS = (
    "codedefect predicts where this project's next bugs will be, from its code and its git history. Call "
    "function_story before you edit a function, and review_change when you have finished. A risk is the chance of a "
    f"bug fix within 12 months. {agent.NOTICE}"
)
_MAX_TOP = 20


class _StrictServer(MCPServer):
    """Refuses an unknown argument. Dropping it, as the base class does, would answer another question."""

    @override
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known):
                raise ToolError(printable(f"{name} has no {min(unknown)}; it takes {', '.join(known) or 'nothing'}"))
        return await super().call_tool(name, arguments, context)


def server(project: LiveProject) -> MCPServer:
    instructions = f"{_INSTRUCTIONS} Paths start at {printable(str(project.root))}."
    served = _StrictServer("codedefect", instructions=instructions, version=__version__, log_level="WARNING")
    tool = served.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False), structured_output=False)
    lock = Lock()

    @contextmanager
    def answering() -> Iterator[None]:
        """Run one tool at a time, and pass on the message of an expected error."""
        try:
            with lock:
                yield
        except RunError as error:
            raise ToolError(printable(str(error))) from error

    @tool
    def riskiest_places(
        path: str = ".", top: Annotated[int, Field(ge=1, le=_MAX_TOP)] = 5, sort: Literal["risk", "density"] = "risk"
    ) -> str:
        """List the functions and files under a folder, or in a file, that are likeliest to need a bug fix, and why.

        Sort by density to get the most expected fixes for each line read.
        """
        with answering():
            return agent.riskiest(project.ranking(path), View(top=top, sort=sort))

    @tool
    def function_story(path: str, function: str | int | None = None) -> str:
        """Read this before editing a function: its risk, its past bug fixes with their diffs, the places that copy it
        and may need the same edit, and the files that usually change with its file.

        `function` is its name, with or without its class, or any line number in it. Leave it out for the whole file.
        """
        with answering():
            return agent.story(project.story(path, "" if function is None else str(function)))

    @tool
    def review_change() -> str:
        """Review all uncommitted edits, staged or not: their chance of needing a fix, findings such as a copy that an
        edit missed, and the few added lines to check first.
        """
        with answering():
            return agent.review(project.review())

    return served
