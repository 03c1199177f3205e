"""Read the files that were selected, from the work tree or from git's objects."""

from pathlib import Path

from codedefect.base.errors import Unscannable
from codedefect.base.git import BlobReader
from codedefect.base.limits import MAX_BYTES
from codedefect.base.text import read_file
from codedefect.source.file import FileEntry, SourceFile, source_file

NOT_IN_CLONE = "not in this clone"


class FileReader:
    """Reads a project's files. It keeps a git process open between reads, so close it when done."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.blobs = BlobReader(root)

    def raw(self, entry: FileEntry, needed: int = MAX_BYTES) -> bytes:
        """Return the file's undecoded bytes, or at least the `needed` first ones. Raises `Unscannable` if it cannot."""
        raw = self.blobs.read(entry.blob) if entry.blob else read_file(self.root, entry.path, needed)
        if raw is None:
            raise Unscannable(NOT_IN_CLONE)
        return raw

    def source(self, entry: FileEntry) -> SourceFile:
        """Return the decoded file, ready to parse. Raises `Unscannable` if it has to be skipped."""
        return source_file(entry, self.raw(entry))

    def close(self) -> None:
        self.blobs.close()
