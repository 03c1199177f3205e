"""Format numbers for reports and messages."""

import re
import shlex
from collections.abc import Iterable, Sequence


def counted(number: float, noun: str) -> str:
    """Return a number with its noun in the singular or plural, such as "1 fix" or "1,200 lines"."""
    plural = "" if number == 1 else "es" if noun.endswith(("x", "ch")) else "s"
    return f"{number:,} {noun}{plural}"


def percent(share: float) -> str:
    """Format a fraction as a whole percentage. Only exactly 0 and 1 give "0%" and "100%"."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def amount(value: float) -> str:
    """Format a metric's value, with up to two decimals below 100 and none from 100 up."""
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.2f}".rstrip("0").rstrip(".")


def baseline_command(paths: Iterable[str], *options: str) -> str:
    """Return the shell command that renews the baseline for some files."""
    return shlex.join(["codedefect", "baseline", *options, *sorted(set(paths))])


def shortened(text: str, most: int) -> str:
    """Return the text, cut to `most` characters with an ellipsis if it is longer."""
    return text if len(text) <= most else text[: most - 1] + "…"


def listed(items: Sequence[str], most: int = 0) -> str:
    """Join items as in "a, b and c". If there are more than `most`, the rest are counted."""
    if 0 < most < len(items):
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def without_addresses(text: str) -> str:
    """Return the text with the domain of each e-mail address left out."""
    return re.sub(r"(?<=[\w+-])@(?:[\w-]+\.)+[A-Za-z]{2,}\b", "@…", text) if "@" in text else text
