"""List a project's files when git cannot be used, while still respecting `.gitignore` files."""

import os
from collections.abc import Iterator

from codedefect.base.text import to_utf8
from codedefect.workspace.project import Project, is_within


def walk(project: Project, folders: list[str], skipped: dict[str, str]) -> Iterator[str]:
    """Yield the paths of the files in `folders`, relative to the root. Add unreadable folders to `skipped`."""
    from pathspec import GitIgnoreSpec

    pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]  # the innermost .gitignore first
    while pending:
        prefix, ignores = pending.pop()
        try:
            entries = list(os.scandir(project.root / prefix))
            if any(entry.name == ".gitignore" and entry.is_file(follow_symlinks=False) for entry in entries):
                text = to_utf8((project.root / prefix / ".gitignore").read_bytes()).decode()
                ignores = [(prefix, GitIgnoreSpec.from_lines(text.split("\n"))), *ignores]
        except (OSError, ValueError) as error:
            skipped[prefix.rstrip("/") or "."] = f"unreadable ({getattr(error, 'strerror', error)})"
            continue
        for entry in entries:
            path, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
            if entry.name == ".git" or not any(
                is_within(path, folder) or is_within(folder, path) for folder in folders
            ):
                continue
            verdicts = (spec.check_file(path[len(base) :] + "/" * is_folder).include for base, spec in ignores)
            if next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if is_folder:
                pending.append((f"{path}/", ignores))
            else:
                yield path
