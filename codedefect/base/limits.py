"""What one file may hold. Each limit is far above real source, and together they bound a worker's time and memory."""

from codedefect.base.errors import Unscannable

MAX_BYTES = 4 << 20
MAX_LINES = 100_000
MAX_SYNTAX_NODES = 1_000_000
MAX_STATEMENTS = 60_000
MAX_PARSER_PASSES = 50
"""How often the parser may go over a file. Thousands of comments that never close would take it quadratic time."""


def require_at_most(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise Unscannable(f"too large (over {limit:,} {things})")
