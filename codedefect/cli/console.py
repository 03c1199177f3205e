"""The edge of the program: messages, progress, errors and where reports go."""

import contextlib
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from codedefect.errors import RunError
from codedefect.reports import View, printable

FAILED_GATE, FAILED_RUN = 1, 2
_QUIET_SECONDS, _SECONDS_BETWEEN_LINES = 1, 15


class Program(click.Group):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.context_settings["help_option_names"] = ["-h", "--help"]

    def main(self, *arguments: Any, **options: Any) -> Any:
        """Paths are UTF-8 whatever the locale says, and Python settles that as it starts."""
        if sys.getfilesystemencoding() != "utf-8":
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        """Click would exit with 1 on Ctrl-C, and that means findings here. A request to end is taken like Ctrl-C."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            say("interrupted")
        except OSError as error:
            say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error.strerror or error}")
        except RunError as error:
            say(f"error: {error}")
        ctx.exit(FAILED_RUN)


def say(message: str) -> None:
    with contextlib.suppress(OSError):  # there is nowhere left to say so
        click.echo(f"codedefect: {printable(message)}", err=True)


def view_for(output: Path | None = None) -> View:
    """Colour goes to a terminal, or where FORCE_COLOR asks, and never against NO_COLOR or into a file."""
    if output:
        return View()
    wanted = os.environ.get("FORCE_COLOR") or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
    return View(
        width=shutil.get_terminal_size((View.width, 0)).columns, colour=bool(wanted) and not os.environ.get("NO_COLOR")
    )


def write(report: str | Iterable[bytes], path: Path | None = None) -> None:
    """Always UTF-8."""
    parts = [report.encode(errors="backslashreplace")] if isinstance(report, str) else report
    if path is None:
        _print(parts)
    elif path.exists() and not path.is_file():  # such as /dev/stdout
        _fill(path, parts)
    else:
        _replace(path, parts)


def _print(parts: Iterable[bytes]) -> None:
    try:
        for part in parts:
            click.echo(part, nl=False)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again on its way out
        cause = "its reader closed the pipe" if isinstance(error, BrokenPipeError) else error.strerror
        raise RunError(f"the report is cut off: {cause}") from error


def _fill(path: Path, parts: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(parts)


def _replace(path: Path, parts: Iterable[bytes]) -> None:
    """The file appears whole or not at all."""
    target = path.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        _fill(unfinished, parts)
        unfinished.replace(target)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            unfinished.unlink()


@contextlib.contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """Nothing for a short scan. For a long one, a bar on a terminal, and a line now and then in a log."""
    is_live = sys.stderr.isatty()
    due = time.monotonic() + (_QUIET_SECONDS if is_live else _SECONDS_BETWEEN_LINES)
    shown = ""

    def report(done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() < due:
            return
        if is_live:
            shown = f"Reading {'#' * (20 * done // total):.<20} {done:,}/{total:,} files"
            click.echo(f"\r{shown}", nl=False, err=True)
        else:
            say(f"read {done:,} of {total:,} files")
            due = time.monotonic() + _SECONDS_BETWEEN_LINES

    try:
        yield report
    finally:
        if shown:
            click.echo(f"\r{' ' * len(shown)}\r", nl=False, err=True)
