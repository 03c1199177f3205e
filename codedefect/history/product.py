"""Tell which of the files that a change touched are the team's own product code."""

from collections.abc import Iterable, Mapping
from itertools import filterfalse, islice
from pathlib import Path

import orjson

from codedefect.base.cache import Cache
from codedefect.base.git import BlobReader
from codedefect.source.headers import is_minified, says_generated
from codedefect.workspace.config import Config
from codedefect.workspace.revisions import commit_kinds


class ProductFiles:
    """Judges paths by the files of one commit and by the config's `exclude`. Close it when done."""

    def __init__(self, root: Path, tree: Mapping[str, str], config: Config, cache: Cache) -> None:
        self.tree = tree
        self.kinds = commit_kinds(root, self.tree)
        self._excludes = config.excludes
        self._blobs = BlobReader(root)
        self._cache, self._key = cache, f"generated {root}"
        self._stored: dict[str, bool] = orjson.loads(cache.get(self._key) or b"{}")  # is generated, by blob
        self._is_stale = False

    def by_path(self, paths: Iterable[str]) -> list[str]:
        """Return the paths that are neither excluded nor named like a test or like vendored or generated code."""
        product = filter(self.kinds.is_product, paths)
        return [path for path in product if not any(matches(path) for matches in self._excludes)]

    def by_text(self, paths: Iterable[str], most: int) -> list[str]:
        """Return up to `most` of the paths whose text does not show them to be generated."""
        return list(islice(filterfalse(self._is_generated, sorted(paths)), most))

    def _is_generated(self, path: str) -> bool:
        if not (blob := self.tree.get(path)):
            return False
        if (known := self._stored.get(blob)) is None:
            if (text := self._blobs.read(blob)) is None:
                return False
            known = self._stored[blob] = says_generated(text) or is_minified(text)
            self._is_stale = True
        return known

    def close(self) -> None:
        self._blobs.close()
        if self._is_stale:
            current = {blob: self._stored[blob] for blob in self._stored.keys() & self.tree.values()}
            self._cache.put(self._key, orjson.dumps(current))
