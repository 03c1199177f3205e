"""Read past changes as a reviewer saw them: each commit on the main line, compared with its first parent."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from codedefect.base.errors import Unscannable
from codedefect.base.git import tree_blobs
from codedefect.history.trace import FileVersions
from codedefect.review.file_diffs import FileDiff, read_diff
from codedefect.source.file import FileEntry
from codedefect.source.kinds import TESTS
from codedefect.source.languages.table import TEST
from codedefect.workspace.config import Config
from codedefect.workspace.diffs import FileChange, Version, diff_with_renames
from codedefect.workspace.project import Project
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import Revision
from codedefect.workspace.selection import select_files

_BLOBS_IN_MEMORY = 300


class MainLine:
    """The files that some commits of the main line changed. Close it when done.

    A path is judged once, as product code or as something else, by the files that any of these commits has.
    """

    def __init__(self, project: Project, config: Config, parents: Mapping[str, str], diffs_in_memory: int = 0) -> None:
        """`parents` has the first parent of each commit, oldest first."""
        command = "diff-tree", "--stdin", "--always", "-r", "--ignore-submodules"
        self.files = diff_with_renames(project.root, command, {commit: [old] for commit, old in parents.items()})[0]
        self.first_tree = tree_blobs(project.root, next(iter(parents.values())))
        versions = (version for files in self.files.values() for new, old in files for version in (*old, new))
        changed = {path: blob for path, blob in versions if blob}
        self.all_files = self.first_tree | changed
        selection = select_files(project.whole(), changed, config, Revision(self.all_files))
        self.entries = {entry.path: entry for entry in selection.entries if project.covers(entry.path)}
        self._tests = {path for path, reason in selection.skipped.items() if reason == TEST}
        self._tests |= {entry.path for entry in selection.entries if entry.kinds & TESTS}
        self.reader = FileReader(project.root)
        self.reader.blobs.read = lru_cache(_BLOBS_IN_MEMORY)(self.reader.blobs.read)  # type: ignore[method-assign]
        self.versions = FileVersions(self.reader.blobs, diffs_in_memory)

    def scanned_files(self, commit: str) -> list[FileChange]:
        """Return the files that a commit changed and a scan would read."""
        return [file for file in self.files[commit] if file.new[0] in self.entries]

    def has_tests(self, commit: str) -> bool:
        return any(file.new[0] in self._tests for file in self.files[commit])

    def diffs(self, files: Iterable[FileChange]) -> dict[FileChange, FileDiff]:
        """Return the diff of each file that can be read and does not turn out to be generated."""
        found = {}
        for file in files:
            path = file.new[0]
            with suppress(Unscannable):
                old, new = self._entry(path, file.old[0]) if file.old else None, self._entry(path, file.new)
                found[file] = read_diff(self.reader, old, new, self.versions)
        return found

    def close(self) -> None:
        self.reader.close()

    def _entry(self, path: str, version: Version) -> FileEntry | None:
        return self.entries[path]._replace(blob=version[1]) if version[1] else None
