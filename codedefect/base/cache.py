"""A store of results that can be rebuilt. Whatever goes wrong with it costs time and nothing else.

It lies in the user's cache folder and never in a checkout, and holds JSON and plain arrays only. SQLite makes writes
atomic and safe between processes, and a checksum catches a damaged value.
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
"""A larger cache is deleted, and starts again."""
_KEYS_AT_ONCE = 500
_READERS = "lizard", "tree-sitter"  # an upgrade of one can change what a file is found to hold


def default_cache_path() -> Path:
    return Path(os.environ.get("CODEDEFECT_CACHE_DIR") or user_cache_path("codedefect")) / "cache.sqlite"


@cache
def _code_version() -> bytes:
    """Two installs from git can share a version number, so the source itself is part of every key."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    libraries = " ".join(map(version, _READERS)).encode()
    return hashlib.sha256(libraries + b"".join(path.read_bytes() for path in sources)).digest()


class Cache:
    """Without a path it remembers nothing. Values reach the disk on `close`, after which it can be used again."""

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
        """Each query locks the file, so one for many keys is much faster than one for each."""
        found = {}
        with self._forgiving():
            by_digest = {_digest(key): key for key in keys} if self.path else {}
            digests = list(by_digest)
            while self.path and (asked := digests[-_KEYS_AT_ONCE:]):
                del digests[-_KEYS_AT_ONCE:]
                query = f"SELECT key, value FROM entries WHERE key IN ({','.join('?' * len(asked))})"
                for digest, value in self._open(self.path).execute(query, asked).fetchall():
                    with contextlib.suppress(TypeError, KeyError):
                        if value[:4] == _checksum(content := value[4:]):
                            found[by_digest[digest]] = content
        return found

    def put(self, key: str, value: bytes) -> None:
        if self.path:
            self._pending.append((_digest(key), _checksum(value) + value))

    def close(self) -> None:
        """A connection must not cross a fork, so close before one."""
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
