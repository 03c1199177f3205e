"""Tell cheaply whether the files of a work tree have changed, for a process that answers many questions."""

import os
from contextlib import suppress

from codedefect.base.git import git, split_fields
from codedefect.workspace.project import Project
from codedefect.workspace.walk import walk

Stamp = tuple[int, int, int, int]  # the size, the inode, and the times of the last write and the last change


def file_stamps(project: Project) -> dict[str, Stamp]:
    """Return the stamp of each file in the project that git does not ignore, by path."""
    if project.why_no_git:
        paths = list(walk(project, ["."], {}))
    else:
        paths = split_fields(git(project.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    root, stamps = str(project.root), {}
    for path in paths:
        with suppress(OSError):  # it is deleted, which its absence shows
            status = os.lstat(f"{root}/{path}")
            stamps[path] = status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
    return stamps
