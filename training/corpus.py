"""Read the list of repositories to train on, and find or create their clones."""

import csv
import subprocess
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from codedefect.base.errors import RunError
from codedefect.base.git import git_program, resolve_commit
from codedefect.base.text import to_utf8
from codedefect.source.languages import LANGUAGES

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Repository:
    """One repository of the corpus, with its split and the commit to count back from."""

    name: str  # a folder, a URL, or owner/name on GitHub
    split: str
    head: str
    folder: Path | None  # set if `name` is a folder
    language: str = ""

    @property
    def title(self) -> str:
        """The name shown in messages and the model card. It holds no absolute path and no password from a URL."""
        return self.slug.replace("+", "/")

    @property
    def slug(self) -> str:
        """The last two components of the path or URL as `owner+name`, which names the clone and the cache file."""
        parts = (
            (self.folder.as_posix() if self.folder else self.name.rpartition("@")[2])
            .replace(":", "/")
            .strip("/")
            .split("/")
        )
        return "+".join(parts[-2:])


def read_corpus(path: Path, splits: Collection[str]) -> list[Repository]:
    """Return the repositories at `path` that are in one of `splits` and in a supported language.

    `path` is a file with one repository on each line, or a tab-separated table with a `repo` column and optional
    `split`, `head` and `language` columns. It may also be a clone, which is always returned, in the `train` split.
    """
    if path.is_dir():
        return [Repository(str(path), "train", "HEAD", path.resolve())]
    lines = [line for line in to_utf8(path.read_bytes()).decode().split("\n") if line.strip() and line[0] != "#"]
    has_header = bool(lines) and "repo" in lines[0].split()
    supported = {"", *(language.name.lower() for language in LANGUAGES)}
    repositories = []
    for cells in csv.DictReader(lines, None if has_header else ["repo"], restval="", delimiter="\t"):
        row = {name.strip(): value.strip() for name, value in cells.items() if name}
        if not row.get("repo"):
            raise RunError(f"{path}: a row has no `repo`; columns are parted by tabs")
        split = row.get("split") or "train"
        if split not in SPLITS:
            raise RunError(f"{path}: the split of {row['repo']} is {split!r}; use one of {', '.join(SPLITS)}")
        if split in splits and row.get("language", "").lower() in supported:
            folder = (path.parent / Path(row["repo"]).expanduser()).resolve()
            head, language = row.get("head") or "HEAD", row.get("language", "")
            repositories.append(Repository(row["repo"], split, head, folder if folder.is_dir() else None, language))
    return repositories


def clone_of(repository: Repository, clones: Path) -> Path:
    """Return the repository's own folder, or else `clones/owner+name`, cloning it there if it is missing."""
    if repository.folder:
        return repository.folder
    folder = clones / repository.slug
    if not folder.exists():
        url = repository.name if ":" in repository.name else f"https://github.com/{repository.name}.git"
        command = [git_program(), "clone", "--quiet", "--bare", "--", url, str(folder)]
        done = subprocess.run(command, capture_output=True)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise RunError(f"it is no folder, and cloning it failed: {cause}")
    return folder


def resolve_head(repository: Repository, clone: Path) -> str:
    if head := resolve_commit(clone, repository.head):
        return head
    raise RunError(f"{clone} is not a git repository with the commit {repository.head}")
