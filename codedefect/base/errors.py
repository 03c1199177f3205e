"""The two kinds of expected error: one that ends the run, and one that skips a single file."""


class RunError(Exception):
    """An error that ends the run. The message is one line that says why and what to do."""


class Unscannable(Exception):
    """An error that skips one file. Reports show the message as the reason."""
