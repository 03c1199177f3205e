"""The two kinds of expected error: one that ends the run, and one that skips a single file."""


class RunError(Exception):
    """An error that ends the run. The message is one line that says why and what to do."""


class Unscannable(Exception):
    """An error that skips one file. Reports show the message as the reason."""


class MissingVersion(RunError):
    """A partial clone has not downloaded a version of a file that a comparison needs."""

    def __init__(self, path: str) -> None:
        super().__init__(
            f"this partial clone lacks a version of {path} that the comparison needs; download the changed files with "
            "`git diff BASE > /dev/null`, where BASE is the commit to compare with, or clone without --filter"
        )
