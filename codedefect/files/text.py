"""From bytes as people save them to source that can be parsed, or to the reason why not."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from codedefect.errors import Unscannable

MOST_BYTES = 4 << 20
MINIFIED_LINE = 500
"""A file is minified if its lines are longer than this on average."""

_MARKS = (
    rb"[^\n]{0,200}?(?-i:@generated\b)",
    rb"(?:this|the following) (?:\w+ ){0,2}(?:file|code|module|class) (?:is|was|has been) (?:\w+[ -]){0,2}\w*generated",
    rb"(?:code |file )?(?:auto-?|automatically )?generated (?:automatically )?(?:by|from|with|file|code)\b",
    rb"auto-?generated(?! method| constructor| catch)",
    rb"(?-i:DO NOT EDIT)\W*$",
    rb"do not (?:edit|modify)\b.*generated",
)
_GENERATED = re.compile(rb"(?im)^[ \t]*(?:#|//|/?\*|r?\"\"\")\W{0,20}(?:" + b"|".join(_MARKS) + b")")
_HEADER_BYTES = 1500


def to_utf8(raw: bytes) -> bytes:
    """With plain line feeds and no byte order mark."""
    encodings = ["utf_8", "utf_16", "latin_1"]
    match = from_bytes(raw, steps=1, chunk_size=64, threshold=100, cp_isolation=encodings, preemptive_behaviour=False)
    text = str(match.best())
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).encode()


def read_file(path: Path) -> bytes:
    """At most one byte past the limit, which is enough to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MOST_BYTES) + 1)
    except OSError as error:
        raise Unscannable(f"unreadable ({error.strerror})") from error


def source_text(raw: bytes, named: bool = False) -> bytes:
    """A file that the user `named` is read even if a program wrote it."""
    if len(raw) > MOST_BYTES:
        raise Unscannable(f"too large (over {MOST_BYTES >> 20} MiB)")
    source = to_utf8(raw)
    if b"\0" in source:
        raise Unscannable("not text")
    if not named:
        if len(source) > MINIFIED_LINE * (source.count(b"\n") + 4):
            raise Unscannable("minified")
        header = source[:_HEADER_BYTES]
        if (b"generated" in header.lower() or b"DO NOT EDIT" in header) and _GENERATED.search(header):
            raise Unscannable("generated")
    return source
