"""The edge of the program: messages, progress, errors and where reports go."""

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
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:  # Python would exit with 1 too
            traceback.print_exc()
            say("error: this is a bug in codedefect")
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


def fail_if(errors: Iterable[str]) -> None:
    """Ends a run whose report is written but cannot be trusted."""
    for error in errors:
        raise RunError(error)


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
