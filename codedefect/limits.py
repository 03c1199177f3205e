"""What one file may hold. Each limit is far above real source, and together they bound a worker's time and memory."""

from codedefect.errors import Unscannable

MOST_BYTES = 4 << 20
MOST_LINES = 100_000
MOST_SYNTAX_NODES = 1_000_000
MOST_STATEMENTS = 60_000
MOST_READINGS = 50
"""How often the parser may go over a file. Thousands of comments that never close would take it quadratic time."""


def require_at_most(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise Unscannable(f"too large (over {limit:,} {things})")
