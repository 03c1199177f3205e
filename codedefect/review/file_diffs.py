"""Read both versions of each file that a change touches, and compare them."""

from typing import NamedTuple

from codedefect.history.diff import Diff, compare
from codedefect.history.trace import FileVersions
from codedefect.source.file import FileEntry, SourceFile
from codedefect.workspace.reader import FileReader


class FileDiff(NamedTuple):
    """What a change did to one file. The texts have each line at its number in the file, counted from 0."""

    entry: FileEntry
    source: SourceFile  # after the change, or before it for a deleted file
    old: bytes  # empty for a new file
    new: bytes  # empty for a deleted file
    diff: Diff


def read_diff(
    reader: FileReader, old: FileEntry | None, new: FileEntry | None, versions: FileVersions | None = None
) -> FileDiff:
    """Compare two versions of a file, of which one may be missing. Raises `Unscannable` if either cannot be read.

    `versions` keeps the diff in memory, for a caller that will also trace the file's history.
    """
    entry = new or old
    assert entry
    source = reader.source(entry)
    old_text = reader.source(old).text_in_place if old else b""
    new_text = source.text_in_place if new else b""
    diff = None
    if versions and old and new and old.blob and new.blob and not source.language.extract:
        diff = versions.diff(old.blob, new.blob, source.language)
    return FileDiff(entry, source, old_text, new_text, diff or compare(old_text, new_text, source.language))
