"""Read source files and decode them to UTF-8, rejecting those that are unreadable, too large or binary."""

import os
import re
from pathlib import Path

from codedefect.base.errors import Unscannable
from codedefect.base.limits import MAX_BYTES

_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][0-9@-\xff]*+")
_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "cp932", "gb18030", "big5", "cp1252"


def to_utf8(raw: bytes) -> bytes:
    """Convert text in one of `_ENCODINGS` to UTF-8, with LF line endings and no byte order mark."""
    text = raw if raw.isascii() else raw.decode(_encoding_of(raw), "replace").encode()
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _encoding_of(raw: bytes) -> str:
    import chardet  # slow to import, and most source is ASCII

    # Code reads as English, which would outweigh a few foreign comments. A lone character is too little to judge.
    lines = b" ".join(line for line in raw.split(b"\n") if not line.isascii())
    sample = b" ".join(_FOREIGN_WORD.findall(lines)) + b" "
    sample *= 2 if len(sample) <= 3 else 1
    return chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"] or "cp1252"


def read_file(root: Path, path: str, limit: int = MAX_BYTES) -> bytes:
    """Return a file's bytes, up to one past `limit`, which is enough to tell that it is too large."""
    try:
        with open(f"{root}/{path}", "rb") as file:  # noqa: PTH123
            return file.read(min(os.fstat(file.fileno()).st_size, limit) + 1)
    except (PermissionError, FileNotFoundError, IsADirectoryError) as error:
        raise Unscannable(f"unreadable ({error.strerror})") from error


def decode_source(raw: bytes) -> bytes:
    """Return a file's content as UTF-8. Raises `Unscannable` if it is too large or is not text."""
    if len(raw) > MAX_BYTES:
        raise Unscannable(f"too large (over {MAX_BYTES >> 20} MiB)")
    source = to_utf8(raw)
    if b"\0" in source:
        raise Unscannable("not text")
    return source
