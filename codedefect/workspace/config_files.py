"""Find and read a project's settings: `--config FILE`, or else `.codedefect.toml` or `pyproject.toml` at its root."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from codedefect.base import validation
from codedefect.base.errors import RunError
from codedefect.base.git import git_or_empty, outside_sparse_checkout
from codedefect.workspace.config import Config, config_from, path_within
from codedefect.workspace.project import Project
from codedefect.workspace.revisions import WORK_TREE, Revision, read_setting_file, settings_revision

_OUR_NAME = "codedefect"
_CONFIG_FILES = _OWN_FILE, _SHARED_FILE = ".codedefect.toml", "pyproject.toml"


def load_config(project: Project, named: Path | None = None, revision: Revision = WORK_TREE) -> Config:
    """Load the config file `named`, or else the one at the root of `revision`, or else return the defaults.

    Without `named`, it is an error if a target folder has settings below the root, since they would be ignored.
    """
    if named:
        return replace(config_from(_settings_in(named), str(named)), path=named, is_named=True)
    root = project.root
    folders = project.targets - project.named_files
    for ignored in _configs_below_root(root, (f"{folder}/" for folder in folders)):
        raise RunError(f"{_unused_config_notice(ignored)}, or pass it with --config")
    if revision != WORK_TREE:
        return _config_of_revision(root, revision)
    if not project.why_no_git and not (root / _OWN_FILE).exists():
        _require_in_work_tree(root)
    path = next((path_within(root, name, "--config") for name in _CONFIG_FILES if (root / name).is_file()), None)
    return replace(config_from(_settings_in(path), str(path)), path=path) if path else Config()


def config_at(root: Path, commit: str) -> Config:
    """Load the config that a commit has at its root."""
    files = (path_within(root, name, "--config") for name in _CONFIG_FILES)
    return _config_of_revision(root, settings_revision(root, commit, *files))


def _config_of_revision(root: Path, revision: Revision) -> Config:
    for name in _CONFIG_FILES:
        path = path_within(root, name, "--config")
        if (content := read_setting_file(root, revision, path)) is not None:
            return replace(config_from(_settings_in(path, content), str(path)), path=path)
    return Config()


def _require_in_work_tree(root: Path) -> None:
    """Raise `RunError` if a sparse checkout hides the config. Without its config, a CI check would always pass."""
    for name in sorted(outside_sparse_checkout(root, *_CONFIG_FILES)):
        if name == _OWN_FILE or f"tool.{_OUR_NAME}" in git_or_empty(root, "cat-file", "blob", f":{name}"):
            raise RunError(f"{name} lies outside this sparse checkout; add it with `git sparse-checkout add /{name}`")


def unread_configs(root: Path, scanned: Iterable[str], config: Config) -> list[str]:
    """Return a notice for each config file that seems meant for the scanned files but was not used."""
    if config.is_named:
        return []
    in_work_tree = next((name for name in _CONFIG_FILES if (root / name).is_file()), "")
    if in_work_tree and root / in_work_tree != config.path and _has_settings(root / in_work_tree):
        return [f"the settings in {in_work_tree} are not used, as the file is neither staged nor committed"]
    unused_at_root = [
        name for name in (_SHARED_FILE, "codedefect.toml") if root / name != config.path and _has_settings(root / name)
    ]
    config_name = config.path.name if config.path else _OWN_FILE
    notices = [f"the settings in {name} are not used; move them into {config_name}" for name in unused_at_root]
    return notices + list(map(_unused_config_notice, _configs_below_root(root, scanned)))


def _unused_config_notice(path: str) -> str:
    return f"the settings in {path} are not used, as only the root's count; move them there, under `overrides`"


def _configs_below_root(root: Path, paths: Iterable[str]) -> list[str]:
    """Return the config files in the folders that contain `paths`, at any level except the root."""
    folders = {".", ""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    candidates = (f"{folder}/{name}" for folder in sorted(folders - {".", ""}) for name in _CONFIG_FILES)
    return [path for path in candidates if _has_settings(root / path)]


def _has_settings(path: Path) -> bool:
    try:
        return path.is_file() and (path.name != _SHARED_FILE or b"tool.codedefect" in path.read_bytes())
    except OSError:
        return False


def _settings_in(path: Path, content: bytes | None = None) -> dict[str, Any]:
    """Return the settings in a TOML file. Raises `RunError` if the table's name looks misspelt.

    They are read from `[tool.codedefect]`, and also from the top level unless the file is a pyproject.toml.
    """
    is_shared = path.name == _SHARED_FILE

    def parse(text: str) -> dict[str, Any]:
        """Parse the file, but skip a pyproject.toml that does not mention codedefect, as it may be broken."""
        is_for_us = not is_shared or any(map(_is_like_our_name, set(re.findall(r"(?i)\bco[\w-]+", text))))
        return tomllib.loads(text) if is_for_us else {}

    table = validation.load(path, parse, content)
    tools = table.pop("tool", {})
    tools = tools if validation.TABLE.fits(tools) else {}
    misspelt = [f"tool.{name}" for name in tools if name != _OUR_NAME and _is_like_our_name(name)]
    misspelt += [name for name in table if _is_like_our_name(name)]
    misspelt += [f"tools.{_OUR_NAME}"] * (validation.TABLE.fits(table.get("tools")) and _OUR_NAME in table["tools"])
    if misspelt:
        raise RunError(f"{path}: unknown table `[{misspelt[0]}]`; did you mean `[tool.{_OUR_NAME}]`?")
    is_shared = is_shared or "project" in table or "build-system" in table
    return _merged({} if is_shared else table, tools.get(_OUR_NAME, {}), str(path))  # type: ignore[no-any-return]


def _is_like_our_name(name: str) -> bool:
    return SequenceMatcher(None, name.lower(), _OUR_NAME).ratio() >= 0.87


def _merged(top: Any, nested: Any, where: str, key: str = "") -> Any:
    """Merge the top-level settings with those under `[tool.codedefect]`. Conflicting values are an error."""
    if validation.TABLE.fits(top) and validation.TABLE.fits(nested):
        both = {name: _merged(top[name], nested[name], where, f"{key}.{name}") for name in top.keys() & nested.keys()}
        return top | nested | both
    if key == ".overrides" and validation.TABLES.fits(top) and validation.TABLES.fits(nested):
        return top + nested
    if key and top != nested:
        raise RunError(
            f"{where}: `{key[1:]}` has one value at the top and another under `[tool.{_OUR_NAME}]`; keep one"
        )
    return nested
