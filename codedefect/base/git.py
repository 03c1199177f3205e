"""Running git: plumbing commands only, offline, and deaf to settings that would run a checkout's own programs."""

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
    *("core.packedGitWindowSize=16m", "core.packedGitLimit=192m"),  # or each process maps gigabytes of packs
)
UNSHALLOW_ADVICE = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
_PLAIN = {"LC_ALL": "C", "GIT_FLUSH": "0"}
# Hooks and shells pass these on. They would change which repository, files or commits a command sees.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
    *("GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE"),
)


class GitError(RunError):
    """Git is missing, or a command failed."""


Environment = dict[str, str]


def _environment() -> Environment:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED} | _OFFLINE | _PLAIN


def hook_index(root: Path) -> Environment:
    """Names the index that git hands to a hook, if it is this repository's. Under `commit -a` it is a temporary one."""
    if not (named := os.environ.get("GIT_INDEX_FILE")):
        return {}
    index = (root / named).resolve()
    is_ours = index.parent == Path(git_or_empty(root, "rev-parse", "--absolute-git-dir")).resolve()
    return {"GIT_INDEX_FILE": str(index)} if is_ours else {}


def without_filters(root: Path) -> list[str]:
    """Settings that turn off the programs that git would pass a file of the work tree through, to compare it."""
    listed = git_or_empty(
        root, "config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process|required)$"
    )
    names = listed.split("\0")[:-1]
    if name := next((name for name in names if "=" in name), None):
        raise RunError(f"git's setting {name} cannot be turned off, since its name has `=`; rename that filter")
    return [f"{name}=" for name in names]


def git_program() -> str:
    """Its full path. Given a bare name, Windows looks in the current folder first, as does a PATH with `.` in it."""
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
    folder: Path, *arguments: str, stdin: bytes = b"", more: Environment | None = None, settings: Sequence[str] = ()
) -> bytes:
    command, environment = _command(arguments, settings), _environment() | (more or {})
    done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True)
    _require_not_killed(done.returncode)
    if done.returncode:
        complaints = done.stderr.decode(errors="replace").splitlines()
        cause = next((line for line in complaints if line.startswith("fatal: ")), f"exit status {done.returncode}")
        raise GitError(f"git {arguments[0]}: {cause.removeprefix('fatal: ')}")
    return done.stdout


def _require_not_killed(status: int) -> None:
    """This is no `GitError`, which callers take to mean that the clone lacks something, and go on."""
    if status < 0:
        raise RunError(f"git was ended by signal {-status}, perhaps for lack of memory")


def decode_output(output: bytes) -> str:
    """Like `os.fsdecode`, which on Windows refuses a name that is not UTF-8."""
    return output.decode(sys.getfilesystemencoding(), "surrogateescape")


def encode_input(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


def git_or_empty(folder: Path, *arguments: str) -> str:
    """The answer of a command that fails when there is none."""
    try:
        return decode_output(git(folder, *arguments)).strip()
    except GitError:
        return ""


def resolve_commit(folder: Path, name: str) -> str:
    """Empty if there is none."""
    return git_or_empty(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def is_shallow(folder: Path) -> bool:
    return git_or_empty(folder, "rev-parse", "--is-shallow-repository") == "true"


def replace_refs(folder: Path) -> str:
    """The objects that `git replace` has swapped. A hash names other content under these, so cache keys hold them."""
    return git_or_empty(folder, "for-each-ref", "--format=%(refname) %(objectname)", "refs/replace/")


def outside_sparse_checkout(root: Path, *paths: str) -> set[str]:
    """The tracked files that a sparse checkout leaves out of the work tree, among `paths` if any are given."""
    return {entry[2:] for entry in split_fields(git(root, "ls-files", "-z", "-t", "--", *paths)) if entry[0] == "S"}


def split_fields(output: bytes) -> list[str]:
    """Split what a command printed under `-z`."""
    return decode_output(output).split("\0")[:-1]


def input_lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def tree_blobs(folder: Path, commit: str) -> dict[str, str]:
    """The blob of each regular file in a commit."""
    entries = (entry.split("\t", 1) for entry in split_fields(git(folder, "ls-tree", "-rz", "--full-tree", commit)))
    return {path: about.rpartition(" ")[2] for about, path in entries if about.startswith("100")}


def index_blobs(root: Path) -> dict[str, str]:
    """The blob of each regular file in the index."""
    entries = (
        entry.split("\t", 1) for entry in split_fields(git(root, "ls-files", "-z", "--stage", more=hook_index(root)))
    )
    return {path: about.split()[1] for about, path in entries if about.startswith("100")}


class BlobReader:
    """Reads blobs through one long-lived process."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.misses = 0
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, blob: str) -> bytes | None:
        """None if the clone lacks it."""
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
        if header[-1:] != [b"missing"]:  # git gave up, so the next read needs a new process
            process = self._process
            self.close()
            _require_not_killed(process.returncode)
        return None

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None
