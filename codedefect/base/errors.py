"""The two ways in which things go wrong: for the whole run, or for one file."""


class RunError(Exception):
    """The run cannot go on. The message is one line that says why and what to do."""


class Unscannable(Exception):
    """One file cannot be scored. The message is the reason that reports give."""
