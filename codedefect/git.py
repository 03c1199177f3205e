"""Running git: plumbing commands only, offline, and deaf to settings that would run a checkout's own programs."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from codedefect.errors import RunError

# By default each process would map gigabytes of packs.
_SETTINGS = "core.fsmonitor=false", "mailmap.file=", "core.packedGitWindowSize=16m", "core.packedGitLimit=192m"
_COMMAND = ("git", *(part for setting in _SETTINGS for part in ("-c", setting)))
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
_PLAIN = {"LC_ALL": "C", "GIT_FLUSH": "0"}
# Hooks inherit these, and they would override the folder that we name.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS")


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
    is_ours = index.parent == Path(ask(root, "rev-parse", "--absolute-git-dir")).resolve()
    return {"GIT_INDEX_FILE": str(index)} if is_ours else {}


def without_filters(root: Path) -> Environment:
    """Turns off the programs that git would pass a file of the work tree through, to compare it."""
    listed = ask(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process|required)$")
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    settings = {"GIT_CONFIG_COUNT": str(first + listed.count("\0"))}
    for number, name in enumerate(listed.split("\0")[:-1], first):
        settings |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": ""}
    return settings


def git(folder: Path, *arguments: str, stdin: bytes = b"", more: Environment | None = None) -> bytes:
    command, environment = [*_COMMAND, *arguments], _environment() | (more or {})
    try:
        done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True)
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from error
    if done.returncode:
        complaints = done.stderr.decode(errors="replace").splitlines()
        cause = next((line for line in complaints if line.startswith("fatal: ")), f"exit status {done.returncode}")
        raise GitError(f"git {arguments[0]}: {cause.removeprefix('fatal: ')}")
    return done.stdout


def ask(folder: Path, *arguments: str) -> str:
    """The answer of a command that fails when there is none."""
    try:
        return os.fsdecode(git(folder, *arguments)).strip()
    except GitError:
        return ""


def commit_named(folder: Path, name: str) -> str:
    """Empty if there is none."""
    return ask(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def is_shallow(folder: Path) -> bool:
    return ask(folder, "rev-parse", "--is-shallow-repository") == "true"


def fields(output: bytes) -> list[str]:
    """Split what a command printed under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def tree_blobs(folder: Path, commit: str) -> dict[str, str]:
    """The blob of each regular file in a commit."""
    entries = (entry.split("\t", 1) for entry in fields(git(folder, "ls-tree", "-rz", "--full-tree", commit)))
    return {path: about.rpartition(" ")[2] for about, path in entries if about.startswith("100")}


class Blobs:
    """Reads blobs through one long-lived process."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, blob: str) -> bytes | None:
        """None if the clone lacks it."""
        if self._process is None:
            pipe, command = subprocess.PIPE, [*_COMMAND, "cat-file", "--batch"]
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=_environment(),
                stdin=pipe,
                stdout=pipe,
                stderr=subprocess.DEVNULL,
                pipesize=1 << 20,
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(lines([blob]))
        requests.flush()
        header = answers.readline().split()
        if len(header) == 3:
            content = answers.read(int(header[2]))
            if answers.read(1):
                return content
        if header[-1:] != [b"missing"]:  # git gave up, so the next read needs a new process
            self.close()
        return None

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None
