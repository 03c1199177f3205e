"""Read source files and decode them to UTF-8, rejecting those that are unreadable, too large or binary."""

import os
from pathlib import Path

from charset_normalizer import from_bytes

from codedefect.base.errors import Unscannable
from codedefect.base.limits import MAX_BYTES


def to_utf8(raw: bytes) -> bytes:
    """Convert UTF-8, UTF-16 or Latin-1 text to UTF-8, with LF line endings and no byte order mark."""
    encodings = ["utf_8", "utf_16", "latin_1"]
    match = from_bytes(raw, steps=1, chunk_size=64, threshold=100, cp_isolation=encodings, preemptive_behaviour=False)
    text = str(match.best())
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).encode()


def read_file(root: Path, path: str) -> bytes:
    """Return a file's bytes, up to one past `MAX_BYTES`, which is enough to tell that it is too large."""
    try:
        with open(f"{root}/{path}", "rb") as file:  # noqa: PTH123
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1)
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
