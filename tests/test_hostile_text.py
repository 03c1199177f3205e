"""Markup and terminal escapes in a path, a name or a commit's subject stay plain text."""

import json
import re

import pytest
from conftest import branchy, run

from codedefect.reports import FORMATS

HOSTILE = "\x1b[31m\x07[bold]<b>*x*`|\u202e"


@pytest.fixture
def hostile(repo, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    repo.name = f"a{HOSTILE}.js"
    body = branchy("f", 40).replace("def f(x):", "").replace("if ", "if (").replace(":", ")")
    repo.commit("Start", {repo.name: f"const a = {{\n'k{HOSTILE}'(x) {{ // {HOSTILE}\n{body}}} }}\n"})
    repo.edit(repo.name, "return x", "return -x")
    repo.commit(f"Fix {HOSTILE} crash")
    return repo


def commands(name):
    yield from (["scan", "--format", report] for report in FORMATS)
    yield from (["metrics", "--format", report] for report in ("table", "csv", "json"))
    yield from (["explain", name], ["explain", f"{name}:3"], ["explain", f"{name}:k"], ["classify"], ["hook", name])
    yield from (["explain", f"{name}:3", "--format", "json"], ["scan", "--diff", "HEAD^", "--format", "concise"])


def test_no_escape_reaches_a_terminal(hostile):
    for arguments in commands(hostile.name):
        result = run(*arguments)
        is_json = result.stdout.startswith(("{", "["))
        assert result.output
        assert not re.search("[\x1b\x07]" if is_json else "[\x1b\x07\u202e]", result.output), arguments


def test_markup_is_shown_as_it_was_written(hostile):
    spelt_out = r"\x1b[31m\x07[bold]<b>*x*`|\u202e"
    explained = run("explain", f"{hostile.name}:3").stdout
    assert all(text in explained for text in (f"a{spelt_out}.js", f"Fix {spelt_out} crash", f"// {spelt_out}"))
    assert json.loads(run("scan", "--format", "json").stdout)["files"][0]["path"] == hostile.name
    markdown = re.sub(r"``.*?``|\\.", "", run("scan", "--format", "markdown").stdout)
    assert not re.search(r"<b>|\*x\*|\[bold\]", markdown)
    assert "[bold]<b>" not in run("scan", "--format", "html").stdout
