"""Rebuild what a review knew when a past change was made, for backtests and training."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from codedefect.base.cache import Cache
from codedefect.base.durations import YEAR
from codedefect.base.errors import Unscannable
from codedefect.base.git import is_shallow
from codedefect.history.changes import group_changes
from codedefect.history.fixes import fix_matcher
from codedefect.history.index import MAX_LOOKBACK, HistoryIndex
from codedefect.history.log import Commit, ancestry, ignored_commits, read_file_changes
from codedefect.history.product import ProductFiles
from codedefect.history.reader import within_lookback
from codedefect.records.copies import NOT_INDEXED, IndexedFile
from codedefect.review.labels import PastChange, label_changes
from codedefect.review.line_features import AddedCode, added_code
from codedefect.review.main_line import MainLine
from codedefect.review.novelty import novelty_features
from codedefect.review.written import written_lines
from codedefect.risk.features import FeatureExtractor, FileFeatures
from codedefect.risk.model import load_model
from codedefect.risk.scorer import Inference
from codedefect.source.languages import language_of
from codedefect.source.lexer import index_text
from codedefect.workers.worker import Task
from codedefect.workspace.config import Config
from codedefect.workspace.project import Project
from codedefect.workspace.revisions import Revision
from codedefect.workspace.selection import find_files

_DIFFS_IN_MEMORY = 30_000


class Replay:
    """Walks forward along the main line. Close it when done."""

    def __init__(
        self, project: Project, config: Config, commits: Sequence[Commit], main: Sequence[Commit], cache: Cache
    ) -> None:
        """`commits` is all history, starting at the head. `main` is the part of the main line to walk, oldest first."""
        root, is_cut = project.root, is_shallow(project.root)
        self._main = main
        self._commits = [commit for commit in commits if commit.time >= main[0].time - MAX_LOOKBACK - YEAR]
        self._files = read_file_changes(root, [each for each in self._commits if each.parents or not is_cut], cache)
        self._line = MainLine(project, config, {each.hash: each.parents[0] for each in main}, _DIFFS_IN_MEMORY)
        everything = Revision(self._line.all_files)
        self._entries = {entry.path: entry for entry in find_files(project.whole(), config, everything).entries}
        self._product = ProductFiles(root, self._line.all_files, config, Cache())
        self._is_fix = fix_matcher(config.fix_pattern)
        self._ignored = ignored_commits(root, commits[0].hash)
        self._extractor = FeatureExtractor(self._line.reader, Cache())
        self._extractor.versions = self._line.versions
        self._indexed: dict[tuple[str, str], IndexedFile] = {}  # by path and blob

    def changes(self, until: int) -> list[PastChange]:
        """Return the changes up to the time `until`, each labelled with the fixes of the following year."""
        grouped, _ = group_changes(self._commits, self._files, self._product, self._is_fix)
        fixes = {change.commit for change in grouped if change.is_fix}.difference(self._ignored)
        return label_changes(self._line, self._main, fixes, until)

    def added_code(self, with_history: Mapping[str, bool]) -> Iterator[tuple[str, list[AddedCode]]]:
        """Yield the hash of each commit that `with_history` names, oldest first, with the code that it added."""
        tree = {path: blob for path, blob in self._line.first_tree.items() if language_of(path)}
        for commit in self._main:
            is_wanted = commit.hash in with_history
            history = self._history(commit.parents[0], dict(tree)) if with_history.get(commit.hash) else None
            files = self._line.files[commit.hash]
            for old_path, _ in (file.old[0] for file in files if file.old):
                tree.pop(old_path, None)
            tree.update(file.new for file in files if file.new[1])
            if is_wanted:
                yield commit.hash, self._added_code(commit, tree, history)

    def close(self) -> None:
        self._line.close()
        self._product.close()

    def _history(self, commit: str, tree: dict[str, str]) -> HistoryIndex | None:
        self._product.tree = tree
        earlier = ancestry(self._commits, commit)
        if not earlier:
            return None
        return HistoryIndex(within_lookback(earlier), self._files, self._product, self._is_fix, self._ignored)

    def _added_code(self, commit: Commit, tree: dict[str, str], history: HistoryIndex | None) -> list[AddedCode]:
        diffs = self._line.diffs(self._line.scanned_files(commit.hash))
        all_lines = zip(diffs, written_lines(list(diffs.values())), strict=True)
        written = {file: lines for file, lines in all_lines if len(lines)}
        novelty = novelty_features(self._index(tree), {file.new[0]: lines for file, lines in written.items()})
        tasks = [
            Task(diffs[file].entry, history.history_of((*file.old, file.new)[0][0]) if history else None)
            for file in written
        ]
        sources = [diffs[file].source for file in written]
        extracted = self._extractor.extract(tasks, sources, history.timeline if history else None)
        found = (
            added_code(
                diffs[file],
                written[file],
                novelty[file.new[0]],
                Inference(features, load_model(None).predict(features.inputs)),
            )
            for file, features in zip(written, extracted, strict=True)
            if isinstance(features, FileFeatures)
        )
        return list(filter(None, found))

    def _index(self, tree: dict[str, str]) -> dict[str, IndexedFile]:
        versions = (version for version in tree.items() if version[0] in self._entries)
        self._indexed = {version: self._indexed.get(version) or self._index_file(*version) for version in versions}
        return {path: indexed for (path, _), indexed in self._indexed.items()}

    def _index_file(self, path: str, blob: str) -> IndexedFile:
        with suppress(Unscannable):
            source = self._line.reader.source(self._entries[path]._replace(blob=blob))
            return index_text(source.language, source.text_in_place)
        return NOT_INDEXED
