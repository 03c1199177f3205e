"""Renderers, which turn the results of the pipelines into reports.

Each name in `FORMATS` is a module whose `render` returns a scan in that format.
"""

import re
from dataclasses import dataclass
from typing import Literal

FORMATS = ("table", "concise", "json", "sarif", "markdown", "github", "gitlab", "html")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class View:
    """How much of the ranking to show, and how."""

    top: int = 0  # 0: everything
    is_short: bool = False  # the report of a change has a few spots, and folds the rest away
    sort: Literal["risk", "density", "untested"] = "risk"
    group_by: Literal["folder", "owner"] | None = None
    with_source: bool = True  # False: the page quotes no code
    width: int = 100
    colour: bool = False


def printable(text: str) -> str:
    """Return the text with control characters escaped, so that a path or a name cannot send commands to a terminal."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
