"""Helpers that run git and parse its output.

They use only plumbing commands, never access the network, and override the settings that would make git run programs
chosen by the scanned repository.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from codedefect.base.errors import RunError

OLDEST_GIT = 2, 30
_SETTINGS = (
    *("core.fsmonitor=", "mailmap.file=", "core.useReplaceRefs=true"),
    *("core.packedGitWindowSize=16m", "core.packedGitLimit=192m"),  # or else each process maps gigabytes of packs
)
UNSHALLOW_ADVICE = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
_OFFLINE_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
_OUTPUT_VARIABLES = {"LC_ALL": "C", "GIT_FLUSH": "0"}
# Variables inherited from a hook or a shell that would change which repository, files or commits git sees.
_REMOVED_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
    *("GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE"),
)


class GitError(RunError):
    """Git is missing, or a command failed."""


Environment = dict[str, str]


def _environment() -> Environment:
    return (
        {name: value for name, value in os.environ.items() if name not in _REMOVED_VARIABLES}
        | _OFFLINE_VARIABLES
        | _OUTPUT_VARIABLES
    )


def hook_index_env(root: Path) -> Environment:
    """Return the environment that points git at the index it gave to a running hook.

    The result is empty outside a hook, or if that index belongs to another repository. It matters under `git commit
    -a`, where the hook gets a temporary index.
    """
    if not (named := os.environ.get("GIT_INDEX_FILE")):
        return {}
    index = (root / named).resolve()
    is_ours = index.parent == Path(git_or_empty(root, "rev-parse", "--absolute-git-dir")).resolve()
    return {"GIT_INDEX_FILE": str(index)} if is_ours else {}


def filter_disabling_settings(root: Path) -> list[str]:
    """Return the git settings that disable every configured filter.

    Git would otherwise run the filter programs on work tree files in order to compare them.
    """
    listed = git_or_empty(
        root, "config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process|required)$"
    )
    names = listed.split("\0")[:-1]
    if name := next((name for name in names if "=" in name), None):
        raise RunError(f"git's setting {name} cannot be turned off, since its name has `=`; rename that filter")
    return [f"{name}=" for name in names]


def git_program() -> str:
    """Return the absolute path of git. Raises `GitError` if it is missing or too old.

    A bare name could run a program from the current folder, on Windows or with `.` in PATH.
    """
    return _find_program(tuple(os.get_exec_path()))


@cache
def _find_program(folders: tuple[str, ...]) -> str:
    name = "git.exe" if sys.platform == "win32" else "git"
    candidates = (Path(folder, name) for folder in folders if Path(folder).is_absolute())
    program = next((path for path in candidates if os.access(path, os.X_OK) and path.is_file()), None)
    if program is None:
        raise GitError("git is not installed")
    found = re.search(rb"(\d+)\.(\d+)", subprocess.run([program, "version"], capture_output=True).stdout)
    if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
        raise GitError(f"git {found[0].decode()} is too old; install {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or later")
    return str(program)


def _command(arguments: Sequence[str], settings: Sequence[str] = ()) -> list[str]:
    return [git_program(), *(part for setting in (*_SETTINGS, *settings) for part in ("-c", setting)), *arguments]


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    extra_env: Environment | None = None,
    settings: Sequence[str] = (),
) -> bytes:
    """Run a git command in `folder` and return its stdout. Raises `GitError` if it fails.

    `extra_env` holds extra environment variables, and `settings` holds `name=value` pairs for git's `-c`.
    """
    command, environment = _command(arguments, settings), _environment() | (extra_env or {})
    done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True)
    _require_not_killed(done.returncode)
    if done.returncode:
        error_lines = done.stderr.decode(errors="replace").splitlines()
        cause = next((line for line in error_lines if line.startswith("fatal: ")), f"exit status {done.returncode}")
        raise GitError(f"git {arguments[0]}: {cause.removeprefix('fatal: ')}")
    return done.stdout


def _require_not_killed(status: int) -> None:
    """Raise `RunError` if a signal killed git.

    It must not be a `GitError`, because callers take that to mean that the clone lacks something, and continue.
    """
    if status < 0:
        raise RunError(f"git was ended by signal {-status}, perhaps for lack of memory")


def decode_output(output: bytes) -> str:
    """Decode git's output like `os.fsdecode`, but accept names that are not UTF-8 on Windows too."""
    return output.decode(sys.getfilesystemencoding(), "surrogateescape")


def encode_input(text: str) -> bytes:
    """Encode text for git. This is the inverse of `decode_output`."""
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


def git_or_empty(folder: Path, *arguments: str) -> str:
    """Run a git command and return its stripped output, or "" if it fails."""
    try:
        return decode_output(git(folder, *arguments)).strip()
    except GitError:
        return ""


def resolve_commit(folder: Path, name: str) -> str:
    """Return the hash of the commit that `name` refers to, or "" if there is none."""
    return git_or_empty(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def is_shallow(folder: Path) -> bool:
    return git_or_empty(folder, "rev-parse", "--is-shallow-repository") == "true"


def replace_refs(folder: Path) -> str:
    """Return git's listing of the objects that `git replace` has replaced.

    Cache keys include it, because a replacement changes the content that a hash refers to.
    """
    return git_or_empty(folder, "for-each-ref", "--format=%(refname) %(objectname)", "refs/replace/")


def outside_sparse_checkout(root: Path, *paths: str) -> set[str]:
    """Return the tracked files that a sparse checkout leaves out of the work tree, limited to `paths` if given."""
    return {entry[2:] for entry in split_fields(git(root, "ls-files", "-z", "-t", "--", *paths)) if entry[0] == "S"}


def split_fields(output: bytes) -> list[str]:
    """Split the NUL-terminated output of a git command that ran with `-z`."""
    return decode_output(output).split("\0")[:-1]


def input_lines(items: Iterable[str]) -> bytes:
    """Encode items for a command's stdin, one per line."""
    return "".join(f"{item}\n" for item in items).encode()


def tree_blobs(folder: Path, commit: str, *paths: str) -> dict[str, str]:
    """Return the blob hash of each regular file in a commit, by path, limited to `paths` if given."""
    listed = git(folder, "ls-tree", "-rz", "--full-tree", commit, "--", *paths)
    entries = (entry.split("\t", 1) for entry in split_fields(listed))
    return {path: metadata.rpartition(" ")[2] for metadata, path in entries if metadata.startswith("100")}


def index_blobs(root: Path) -> dict[str, str]:
    """Return the blob hash of each regular file in the index, by path."""
    entries = (
        entry.split("\t", 1)
        for entry in split_fields(git(root, "ls-files", "-z", "--stage", extra_env=hook_index_env(root)))
    )
    return {path: metadata.split()[1] for metadata, path in entries if metadata.startswith("100")}


class BlobReader:
    """Reads blobs through one long-lived `git cat-file` process. `misses` counts the reads that failed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.misses = 0
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, blob: str) -> bytes | None:
        """Return the content of a blob, or None if the clone does not have it."""
        if self._process is None:
            pipe, command = subprocess.PIPE, _command(["cat-file", "--batch"])
            self._process = subprocess.Popen(
                command, cwd=self.folder, env=_environment(), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(input_lines([blob]))
        requests.flush()
        header = answers.readline().split()
        if len(header) == 3:
            content = answers.read(int(header[2]))
            if answers.read(1):
                return content
        self.misses += 1
        if header[-1:] != [b"missing"]:  # git has exited, so the next read needs a new process
            process = self._process
            self.close()
            _require_not_killed(process.returncode)
        return None

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None


def present_objects(root: Path) -> frozenset[str] | None:
    """Return the ids of all objects in a partial clone, or None if the clone is not partial."""
    if not git_or_empty(root, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        return None
    listing = git(root, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    return frozenset(listing.decode().split())
