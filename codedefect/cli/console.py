"""Terminal handling that all commands share: messages on stderr, progress, colour, errors and exit codes."""

import contextlib
import os
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from codedefect.base.errors import RunError
from codedefect.reports import View, printable

EXIT_FINDINGS, EXIT_ERROR = 1, 2
_SECONDS_BEFORE_BAR, _SECONDS_BETWEEN_LINES = 1, 15


class Program(click.Group):
    """The top-level click group. It runs in UTF-8, and turns every failure into a message and exit code 2."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.context_settings["help_option_names"] = ["-h", "--help"]

    def main(self, *arguments: Any, **options: Any) -> Any:
        """Run the command line, first restarting Python in UTF-8 mode if its file system encoding is not UTF-8.

        Paths are treated as UTF-8 whatever the locale says, and Python cannot change that encoding after start-up.
        """
        if sys.getfilesystemencoding() != "utf-8":
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and exit with 2 if it fails or is interrupted. SIGTERM is treated like Ctrl-C.

        By default click exits with 1 on Ctrl-C, but here 1 means that there are blocking findings.
        """
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            say("interrupted")
        except OSError as error:
            say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error.strerror or error}")
        except RunError as error:
            say(f"error: {error}")
        except click.ClickException, click.exceptions.Exit, click.Abort:
            raise
        except Exception:  # an uncaught exception would also exit with 1
            traceback.print_exc()
            say("error: this is a bug in codedefect")
        ctx.exit(EXIT_ERROR)


def say(message: str) -> None:
    """Print a message to stderr, prefixed with the program's name."""
    with contextlib.suppress(OSError):  # if stderr is broken, there is nowhere to report that
        click.echo(f"codedefect: {printable(message)}", err=True)


def view_for(output: Path | None = None) -> View:
    """Return the width and colour setting for a report that goes to `output`, or to stdout if that is None.

    Colour is used on a terminal or if FORCE_COLOR is set, but never if NO_COLOR is set or with an `output` file.
    """
    if output:
        return View()
    wanted = os.environ.get("FORCE_COLOR") or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
    return View(
        width=shutil.get_terminal_size((View.width, 0)).columns, colour=bool(wanted) and not os.environ.get("NO_COLOR")
    )


def raise_first_error(errors: Iterable[str]) -> None:
    """Raise `RunError` with the first error, if there is one, to end a run whose result cannot be trusted."""
    for error in errors:
        raise RunError(error)


@contextlib.contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """Provide a callback that reports progress on stderr, given the files done and the total.

    A short scan prints nothing. A long one shows a bar on a terminal, or prints an occasional line to a log.
    """
    is_terminal = sys.stderr.isatty()
    due = time.monotonic() + (_SECONDS_BEFORE_BAR if is_terminal else _SECONDS_BETWEEN_LINES)
    shown = ""

    def report(done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() < due:
            return
        if is_terminal:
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
