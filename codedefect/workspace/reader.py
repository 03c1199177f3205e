"""Read the files that were selected, from the work tree or from git's objects."""

from pathlib import Path

from codedefect.base.errors import Unscannable
from codedefect.base.git import BlobReader
from codedefect.base.text import read_file
from codedefect.source.file import FileEntry, SourceFile, source_file


class FileReader:
    """Keeps a git process open between reads, so close it when done."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.blobs = BlobReader(root)

    def raw(self, entry: FileEntry) -> bytes:
        """The bytes as they were saved. Raises `Unscannable` if they cannot be had."""
        raw = self.blobs.read(entry.blob) if entry.blob else read_file(self.root, entry.path)
        if raw is None:
            raise Unscannable("not in this clone")
        return raw

    def source(self, entry: FileEntry) -> SourceFile:
        return source_file(entry, self.raw(entry))

    def close(self) -> None:
        self.blobs.close()
