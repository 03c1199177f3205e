"""Write a report to stdout or to a file, without overwriting source or settings or leaving a half-written file."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from codedefect.base.errors import RunError


def check_output_path(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """Reject an `--output` path that would overwrite source code, settings, a baseline or one of git's files.

    This click callback stops a slip such as `--output a.py` before the run starts. It follows symbolic links, and
    recognises a baseline by its content as well as by its name.
    """
    if path and path.is_file() and _open_descriptor(path) is None:
        from codedefect.workspace.selection import is_source

        if ".git" in path.resolve().parts:
            raise RunError(f"--output {path} would overwrite one of git's files; name another file")
        names = {path.name, path.resolve().name}
        with path.open("rb") as file:
            is_baseline = b'"format_version"' in file.read(100)
        if is_baseline or any(is_source(name) or name.endswith((".toml", "-baseline.json")) for name in names):
            what = "source code" if any(map(is_source, names)) else "settings"
            raise RunError(f"--output {path} would overwrite {what}; name another file")
    return path


def write(report: str | Iterable[bytes], path: Path | None = None) -> None:
    """Write a report as UTF-8 to `path`, or to stdout if that is None. A regular file is replaced atomically."""
    parts = [report.encode(errors="backslashreplace")] if isinstance(report, str) else report
    if path is None:
        _print(parts)
        return
    try:
        descriptor = _open_descriptor(path)
        if descriptor is not None or (path.exists() and not path.is_file()):
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:  # noqa: PTH123
                stream.writelines(parts)
        else:
            _replace(path.resolve(), parts)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}") from error


def _open_descriptor(path: Path) -> int | None:
    """Return the file descriptor that is already open on `path`, as for `/dev/stdout`, or None.

    Opening such a file again would truncate it.
    """
    for descriptor in (*[int(name) for name in [path.name] if name.isdecimal()], 1, 2):
        with contextlib.suppress(OSError, OverflowError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _print(parts: Iterable[bytes]) -> None:
    try:
        for part in parts:
            click.echo(part, nl=False)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        cause = "its reader closed the pipe" if isinstance(error, BrokenPipeError) else error.strerror
        raise RunError(f"the report is cut off: {cause}") from error


def _replace(target: Path, parts: Iterable[bytes]) -> None:
    """Write `target` atomically through a temporary file. An existing file keeps its permissions and its owner."""
    earlier = target.stat() if target.exists() else None
    if earlier:
        target.open("ab").close()  # fails if it is write-protected, which a rename would not notice
    unfinished = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        with open(
            unfinished, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if earlier else 0o666)
        ) as file:
            file.writelines(parts)
        if earlier:
            _copy_owner_and_mode(earlier, unfinished)
        unfinished.replace(target)
    finally:
        with contextlib.suppress(OSError):
            unfinished.unlink()


def _copy_owner_and_mode(earlier: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        for owner, group in (-1, earlier.st_gid), (earlier.st_uid, -1):
            with contextlib.suppress(OSError):  # only root may change a file's owner
                os.chown(path, owner, group)
    path.chmod(stat.S_IMODE(earlier.st_mode))
