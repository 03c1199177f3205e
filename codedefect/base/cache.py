"""An on-disk cache of results that can be recomputed. A cache failure slows a run down, but never fails it.

The cache is stored in the user's cache folder, never in a checkout, and holds only JSON and plain arrays. SQLite makes
writes atomic and safe between processes, and a checksum detects damaged values.
"""

import contextlib
import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

MAX_BYTES = 1 << 30
"""A cache file larger than this is deleted when it is opened, and starts again empty."""
_KEYS_PER_QUERY = 500
_PARSER_PACKAGES = (
    "chardet",
    "identify",
    "lizard",
    "tree-sitter",
)  # upgrading one can change the results for an unchanged file


def default_cache_path() -> Path:
    return Path(os.environ.get("CODEDEFECT_CACHE_DIR") or user_cache_path("codedefect")) / "cache.sqlite"


@cache
def _code_version() -> bytes:
    """Return a hash of source code and parser versions, which is part of every cache key.

    The version number is not enough, because two installs from git can share one.
    """
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    libraries = " ".join(map(version, _PARSER_PACKAGES)).encode()
    return hashlib.sha256(libraries + b"".join(path.read_bytes() for path in sources)).digest()


class Cache:
    """A key-value store in a SQLite file. Without a path, it is disabled and stores nothing.

    Values are buffered until `close` writes them to disk. The cache can be used again after `close`.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._database: sqlite3.Connection | None = None
        self._pending: list[tuple[bytes, bytes]] = []

    @property
    def is_on(self) -> bool:
        return self.path is not None

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        """Return the values of those keys that are in the cache and undamaged.

        This is much faster than calling `get` for each key, because every query locks the file.
        """
        found = {}
        with self._forgiving():
            by_digest = {_digest(key): key for key in keys} if self.path else {}
            digests = list(by_digest)
            while self.path and (batch := digests[-_KEYS_PER_QUERY:]):
                del digests[-_KEYS_PER_QUERY:]
                query = f"SELECT key, value FROM entries WHERE key IN ({','.join('?' * len(batch))})"
                for digest, value in self._open(self.path).execute(query, batch).fetchall():
                    with contextlib.suppress(TypeError, KeyError):
                        if value[:4] == _checksum(content := value[4:]):
                            found[by_digest[digest]] = content
        return found

    def put(self, key: str, value: bytes) -> None:
        if self.path:
            self._pending.append((_digest(key), _checksum(value) + value))

    def close(self) -> None:
        """Write the buffered values and close the connection. A connection must not cross a fork, so close first."""
        pending, self._pending = self._pending, []
        with self._forgiving():
            if self.path and pending:
                with self._open(self.path) as database:
                    database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", pending)
        if self._database:
            self._database.close()
            self._database = None

    def _open(self, path: Path) -> sqlite3.Connection:
        if self._database is None:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > MAX_BYTES:
                path.unlink()
            self._database = sqlite3.connect(path, timeout=2)
            self._database.executescript("PRAGMA page_size = 8192; PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)")
        return self._database

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        """Suppress SQLite and OS errors, and disable the cache after one. A corrupt file is deleted."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if self.path and type(error) is sqlite3.DatabaseError:  # corrupt, and not just locked or read-only
                with contextlib.suppress(OSError):
                    self.path.unlink()
            self.path = None


def _checksum(value: bytes) -> bytes:
    return zlib.crc32(value).to_bytes(4)


def _digest(key: str) -> bytes:
    return hashlib.sha256(_code_version() + key.encode(errors="surrogatepass")).digest()[:16]
