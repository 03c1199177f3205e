"""Size limits for one source file.

Each limit is far above what real source needs. Together they bound a worker's time and memory.
"""

from codedefect.base.errors import Unscannable

MAX_BYTES = 4 << 20
MAX_LINES = 100_000
MAX_SYNTAX_NODES = 1_000_000
MAX_STATEMENTS = 60_000
MAX_PARSER_PASSES = 50
"""The parser may read this many times a file's size. Each unclosed comment makes it read on to the end again."""


def require_at_most(limit: int, count: int, things: str) -> None:
    """Raise `Unscannable` if `count` exceeds `limit`. `things` names what was counted, such as "lines"."""
    if count > limit:
        raise Unscannable(f"too large (over {limit:,} {things})")
