"""Tell cheaply whether the files of a work tree have changed, for a process that answers many questions."""

import os
from contextlib import suppress

from codedefect.base.git import git, split_fields
from codedefect.workspace.project import Project
from codedefect.workspace.walk import walk

Stamp = tuple[bool, int, int, int, int]
"""Whether git tracks a file, its size, its inode, and the times of its last write and its last change."""


def file_stamps(project: Project) -> dict[str, Stamp]:
    """Return the stamp of each file in the project that git does not ignore, by path."""
    if project.why_no_git:
        listed = [f"? {path}" for path in walk(project, ["."], {})]
    else:
        listed = split_fields(git(project.root, "ls-files", "-zt", "--cached", "--others", "--exclude-standard"))
    root, stamps = str(project.root), {}
    for tagged in listed:
        is_tracked, path = tagged[0] != "?", tagged[2:]
        with suppress(OSError):  # it is deleted, which its absence shows
            status = os.lstat(f"{root}/{path}")
            stamps[path] = is_tracked, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
    return stamps
