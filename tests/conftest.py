import json
import os
import re
import shutil
import subprocess
import zlib
from base64 import b64decode
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner
from hypothesis import settings

from codedefect.records.metrics import ALL_METRICS

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["PIP_COMPILE"] = "0"  # most modules of the installs that the tests make are never imported

DAY = 86400
START = 1_500_000_000


class Repo:
    """A small git repository with fixed dates."""

    def __init__(self, path):
        self.path = path
        self.day = 0
        path.mkdir(exist_ok=True)
        self.git("init", "-q", "-b", "trunk")

    def git(self, *arguments, author="a", check=True):
        date = f"@{START + self.day * DAY} +0000"
        people = {"NAME": author, "EMAIL": f"{author}@example.com", "DATE": date}
        env = os.environ | {
            f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in people.items()
        }
        done = subprocess.run(["git", *arguments], cwd=self.path, env=env, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip() if check else done

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        self.write({name: text.replace(old, new)})

    def commit(self, message, files=None, days=10, author="a"):
        self.day += days
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, author=author)
        return self.git("rev-parse", "HEAD")


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """From the settings and caches of whoever runs the tests."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "PRE_COMMIT", "GITHUB_", "CODEDEFECT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("CODEDEFECT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("COLUMNS", "120")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    made = Repo(tmp_path / "repo")
    monkeypatch.chdir(made.path)
    return made


def run(*arguments):
    from codedefect.cli import main

    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def scan(*arguments):
    result = run("scan", "--format", "json", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def page_data(page):
    """The index of an HTML page, and its listings by the number of their file."""
    packed = re.findall(r'type="text/plain">([^<]*)', page)
    index, *chunks = (json.loads(zlib.decompress(b64decode(each))) for each in packed)
    return index, {number: listing for chunk in chunks for number, listing in chunk.items()}


def readable(report):
    """A report, with the data of a page in place of that page."""
    is_page = report.startswith("<!doctype")
    return json.dumps(page_data(report), indent=1, ensure_ascii=False) + "\n" if is_page else report


def by(key, items):
    return {item[key]: item for item in items}


def branchy(name, branches, variable="x"):
    """A function whose McCabe number is `branches + 1`."""
    tests = "".join(f"    if {variable} == {name}_{n}:\n        {variable} += 1\n" for n in range(branches))
    return f"def {name}({variable}):\n{tests}    return {variable}\n"


def found(*arguments):
    """The findings that can block, which do not depend on the weights."""
    return [f"{item['rule']} {item['function']}" for item in scan(*arguments)["findings"] if item["blocks"]]


def assert_one_line(result, words):
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The checkout as it stands, committed to a repository of its own, for pip and pre-commit to install from."""
    root, copy = Path(__file__).parents[1], tmp_path_factory.mktemp("published")
    for name in "codedefect", "rules", "training", "weights":
        shutil.copytree(root / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", ".pre-commit-hooks.yaml", ".gitignore":
        shutil.copy(root / name, copy)
    return copy, Repo(copy).commit("Publish")


def measured(name, source):
    """All metrics by qualified name, with `span`; the file's name is empty."""
    from codedefect.base.text import to_utf8
    from codedefect.source.analysis import analyse
    from codedefect.source.languages import language_in
    from codedefect.workers.measurer import Measurer

    source = to_utf8(source if isinstance(source, bytes) else dedent(source).encode())
    analysis = analyse(source, language_in(name, source))
    (file,) = Measurer(Path(), ALL_METRICS).split(analysis)
    assert len(set(file.names)) == len(file.names), file.names
    rows = ({metric: column[unit] for metric, column in file.metrics.items()} for unit in range(len(file.names)))
    spans = zip(file.start_lines, file.end_lines, strict=True)
    return {name: row | {"span": span} for name, row, span in zip(file.names, rows, spans, strict=True)}


def of_functions(metric, name, source):
    return {function: row[metric] for function, row in measured(name, source).items() if function}
