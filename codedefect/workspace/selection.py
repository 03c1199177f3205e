"""Decide which source files to scan, and record why each of the others is skipped."""

import os
import stat
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache

from codedefect.base.errors import Unscannable
from codedefect.base.git import git, outside_sparse_checkout, split_fields
from codedefect.source.file import FileEntry
from codedefect.source.kinds import ALL_KINDS, TESTS, Kinds
from codedefect.source.languages import SCRIPT, Language, language_in, language_of
from codedefect.source.languages.table import GENERATED, TEST, VENDORED
from codedefect.workspace.config import Config
from codedefect.workspace.project import Project, is_within
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import WORK_TREE, Revision, file_kinds
from codedefect.workspace.walk import walk

EXCLUDED, UNSUPPORTED, ABSENT = "excluded", "unsupported language", "not in the work tree"
_SUBMODULE_MODE = "160000"
_MAX_PATHSPECS = 50
_SHEBANG_BYTES = 200


@dataclass
class Selection:
    """The files to read, and the reason for each file that is skipped."""

    entries: list[FileEntry] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # path -> reason


def find_files(project: Project, config: Config, revision: Revision = WORK_TREE) -> Selection:
    """List the source files of a revision that lie within the paths to scan, and select those to read."""
    if revision.blobs is not None:
        return select_files(project, filter(project.covers, revision.blobs), config, revision)
    listed: list[str] = []
    skipped_while_listing: dict[str, str] = {}
    if folders := [target for target in project.targets if target not in project.named_files]:
        listed += (walk if project.why_no_git else _list_with_git)(project, folders, skipped_while_listing)
    found = select_files(project, [*listed, *project.named_files], config)
    found.skipped |= skipped_while_listing
    return found


def select_files(project: Project, paths: Iterable[str], config: Config, revision: Revision = WORK_TREE) -> Selection:
    """Decide which of `paths` to read. They must be files of `revision`."""
    named = project.named_files
    sources = sorted({path for path in paths if language_of(path) or path in named})
    kinds = file_kinds(project, revision, sources)
    folders = project.targets - {".", *sources}

    def allowed_kinds(path: str, language: Language | None) -> Kinds:
        """Return the kinds (test, vendored and so on) that this file may have and still be scanned.

        A user who names a file, or a folder of tests or of vendored code, wants it scanned.
        """
        if path in named:
            return ALL_KINDS
        of_named_folders = (kinds.of_folder(folder, language) for folder in folders if is_within(path, folder))
        # `-linguist-vendored` in `.gitattributes` says that a file is to be scanned however vendored it looks.
        allowed = kinds.unset_by_attributes(path).union(*of_named_folders)
        return allowed | TESTS if config.include_tests or allowed & TESTS else allowed  # sure and likely tests alike

    @cache
    def is_behind_link(folder: str) -> bool:
        return bool(folder) and (is_behind_link(folder.rpartition("/")[0]) or (project.root / folder).is_symlink())

    def entry_or_reason(path: str) -> FileEntry | str:
        if path not in named and config.is_excluded(path):
            return EXCLUDED
        language = language_of(path)
        kinds_from_path, allowed = kinds.of(path), allowed_kinds(path, language)
        for kind in VENDORED, TEST, GENERATED:
            if kind in kinds_from_path and kind not in allowed:
                return kind
        if language is None:
            return UNSUPPORTED
        if not _is_utf8(path):
            return "name is not UTF-8"
        if revision == WORK_TREE and (reason := _unreadable_reason(str(project.root), path, is_behind_link)):
            return reason
        blob = None if revision.blobs is None else revision.blobs[path]
        is_requested_test = bool(kinds_from_path & allowed & TESTS)
        return FileEntry(
            path, language, blob, kinds_from_path, allowed, with_inline_tests=config.include_tests or is_requested_test
        )

    selection = Selection()
    with closing(FileReader(project.root)) as reader:
        for path in sources:
            outcome = entry_or_reason(path)
            if language_of(path) is SCRIPT:
                outcome = _identify_script(outcome, reader) if isinstance(outcome, FileEntry) else outcome
                if isinstance(outcome, str) and path not in named:
                    continue  # most files without a suffix are no scripts, and so are not counted as left out
            if isinstance(outcome, str):
                selection.skipped[path] = outcome
            else:
                selection.entries.append(outcome)
    return selection


def _identify_script(entry: FileEntry, reader: FileReader) -> FileEntry | str:
    """Return the entry with the language that its `#!` line names, or the reason to skip it."""
    try:
        language = language_in(entry.path, reader.raw(entry, _SHEBANG_BYTES).removeprefix(BOM_UTF8))
    except Unscannable as reason:
        return str(reason)
    return entry._replace(language=language) if language else UNSUPPORTED


def is_source(path: str) -> bool:
    """Return whether the path has the suffix of a programming language. A script without one is not recognised."""
    return language_of(path) not in (None, SCRIPT)


def deleted_files(project: Project, paths: Iterable[str]) -> set[str]:
    """Return the paths that were deleted. A file that is inaccessible or outside a sparse checkout does not count."""
    absent = {path for path in paths if _unreadable_reason(str(project.root), path, lambda folder: False) == ABSENT}
    return absent - outside_sparse_checkout(project.root) if absent and not project.why_no_git else absent


def _is_utf8(path: str) -> bool:
    return path.encode(errors="ignore").decode() == path


def _unreadable_reason(root: str, path: str, is_behind_link: Callable[[str], bool]) -> str | None:
    """Return why a file in the work tree cannot be read, or None if it is a regular file.

    Its folders are checked too: git still lists a file whose folder has become a symbolic link, which could lead
    anywhere.
    """
    if is_behind_link(path.rpartition("/")[0]):
        return "symbolic link"
    try:
        mode = os.lstat(f"{root}/{path}").st_mode
    except FileNotFoundError, NotADirectoryError:
        return ABSENT
    except OSError as error:
        return f"unreadable ({error.strerror})"
    return None if stat.S_ISREG(mode) else "symbolic link" if stat.S_ISLNK(mode) else "not a regular file"


def _list_with_git(project: Project, folders: list[str], skipped: dict[str, str]) -> Iterator[str]:
    """Yield the tracked and untracked files in `folders`. Add submodules and nested repositories to `skipped`."""
    # Git tries every pathspec on every file, which is slow for a hook's long list. So list all files and filter here.
    has_many_folders = len(folders) > _MAX_PATHSPECS
    pathspecs = ["."] if has_many_folders else folders
    tracked = (entry.split("\t", 1) for entry in _ls_files(project, pathspecs, "--stage"))
    for metadata, path in [*tracked, *(("", path) for path in untracked(project, pathspecs))]:
        if has_many_folders and not project.covers(path):
            continue
        if metadata.startswith(_SUBMODULE_MODE):
            skipped[path] = "submodule"
        elif path.endswith("/"):
            skipped[path[:-1]] = "nested repository"
        else:
            yield path


def untracked(project: Project, folders: Collection[str]) -> list[str]:
    """Return the untracked files in `folders` that git does not ignore."""
    return _ls_files(project, folders, "--others", "--exclude-standard")


def _ls_files(project: Project, folders: Collection[str], *options: str) -> list[str]:
    return split_fields(git(project.root, "ls-files", "-z", *options, "--", *(f":(literal){path}" for path in folders)))
