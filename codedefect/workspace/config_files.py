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

_OUR_NAME = "codedefect"
_NAMES = _OWN_FILE, _SHARED_FILE = ".codedefect.toml", "pyproject.toml"


def load_config(project: Project, named: Path | None = None) -> Config:
    if named:
        return replace(config_from(_settings_in(named), str(named)), path=named, is_named=True)
    root = project.root
    folders = project.targets - project.named_files
    for ignored in _configs_below_root(root, (f"{folder}/" for folder in folders)):
        raise RunError(f"{_unread(ignored)}, or pass it with --config")
    if not project.no_git and not (root / _OWN_FILE).exists():
        _require_in_work_tree(root)
    path = next((path_within(root, name, "--config") for name in _NAMES if (root / name).is_file()), None)
    return replace(config_from(_settings_in(path), str(path)), path=path) if path else Config()


def _require_in_work_tree(root: Path) -> None:
    """Without its config, a gate would pass everything."""
    for name in sorted(outside_sparse_checkout(root, *_NAMES)):
        if name == _OWN_FILE or f"tool.{_OUR_NAME}" in git_or_empty(root, "cat-file", "blob", f":{name}"):
            raise RunError(f"{name} lies outside this sparse checkout; add it with `git sparse-checkout add /{name}`")


def unread_configs(root: Path, scanned: Iterable[str], config: Config) -> list[str]:
    """A notice for each file with settings that seem meant for the scanned files, and that were not used."""
    if config.is_named:
        return []
    beside = [
        name for name in (_SHARED_FILE, "codedefect.toml") if root / name != config.path and _has_settings(root / name)
    ]
    read = config.path.name if config.path else _OWN_FILE
    notices = [f"the settings in {name} are not used; move them into {read}" for name in beside]
    return notices + list(map(_unread, _configs_below_root(root, scanned)))


def _unread(path: str) -> str:
    return f"the settings in {path} are not used, as only the root's count; move them there, under `overrides`"


def _configs_below_root(root: Path, paths: Iterable[str]) -> list[str]:
    """Those in the folders that hold the paths."""
    folders = {".", ""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    candidates = (f"{folder}/{name}" for folder in sorted(folders - {".", ""}) for name in _NAMES)
    return [path for path in candidates if _has_settings(root / path)]


def _has_settings(path: Path) -> bool:
    try:
        return path.is_file() and (path.name != _SHARED_FILE or b"tool.codedefect" in path.read_bytes())
    except OSError:
        return False


def _settings_in(path: Path) -> dict[str, Any]:
    """Settings can stand under `[tool.codedefect]`, and in a file of our own at the top level too."""
    is_shared = path.name == _SHARED_FILE

    def parse(text: str) -> dict[str, Any]:
        """Someone else's broken pyproject.toml is no reason to stop, unless it is meant for us."""
        is_for_us = not is_shared or any(map(_is_like_our_name, set(re.findall(r"(?i)\bco[\w-]+", text))))
        return tomllib.loads(text) if is_for_us else {}

    table = validation.load(path, parse)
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
