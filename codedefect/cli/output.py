"""Write a report to stdout or to a file, without ever destroying what the user has."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from codedefect.base.errors import RunError


def refuse_inputs(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """Stops a slip such as `--output a.py` before the run starts. Links and odd names are seen through."""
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
    """Always UTF-8."""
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
    """The descriptor that the shell opened for this file, as for `/dev/stdout`. Opening it again would empty it."""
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
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again on its way out
        cause = "its reader closed the pipe" if isinstance(error, BrokenPipeError) else error.strerror
        raise RunError(f"the report is cut off: {cause}") from error


def _replace(target: Path, parts: Iterable[bytes]) -> None:
    """The file appears whole or not at all. One that existed keeps its permissions and its owner."""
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
            _copy_access(earlier, unfinished)
        unfinished.replace(target)
    finally:
        with contextlib.suppress(OSError):
            unfinished.unlink()


def _copy_access(earlier: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        for owner, group in (-1, earlier.st_gid), (earlier.st_uid, -1):
            with contextlib.suppress(OSError):  # only root may give a file away
                os.chown(path, owner, group)
    path.chmod(stat.S_IMODE(earlier.st_mode))
