"""Render a scan as one HTML page that works offline: a small application, with its data compressed inside it.

The script inserts all data as text, and never as markup.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from codedefect.records.scan import Scan
from codedefect.reports import View, printable
from codedefect.reports.html.index import index
from codedefect.reports.html.listings import listing_chunks
from codedefect.reports.html.packing import packed

MAX_BYTES = 4_900_000
"""Source is added until the page has this size."""
_MIN_SOURCE_BYTES = 400_000  # even if the figures alone fill the page
_MARKUP_BYTES = 20_000
_IMPORT_OR_EXPORT = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def render(scan: Scan, view: View) -> str:
    script = _IMPORT_OR_EXPORT.sub("", "\n".join(_texts("scripts", ".js"))) + "\nstart();\n"
    style, data = "\n".join(_texts("styles", ".css")), packed(index(scan, view))
    room = max(MAX_BYTES - _MARKUP_BYTES - len(script) - len(style) - len(data), _MIN_SOURCE_BYTES)
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return templates.from_string((files(__package__) / "page.html").read_text("utf-8")).render(
        name=printable(scan.subject.name),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        style=style,
        index=data,
        chunks=list(listing_chunks(scan, room)),
    )


def own_notices(scan: Scan) -> list[str]:
    """Return a warning that the page holds source code, if it does."""
    return ["the page holds source code; --no-source writes it without"] * bool(scan.sources)


def _texts(folder: str, suffix: str) -> Iterator[str]:
    """Yield the files of a folder by name. A browser loads no module from a file, so the scripts are joined."""
    for file in sorted((files(__package__) / folder).iterdir(), key=lambda file: file.name):
        if file.name.endswith(suffix):
            yield file.read_text("utf-8")
