"""Code inside other files, scripts without a suffix, files that are read as plain lines, and encodings."""

import json

import pytest
from conftest import branchy, by, measured, of_functions, run, scan

from codedefect.reports import FORMATS

VUE = """\
<template>
  <!-- <script>function hidden() {}</script> -->
  <p v-if="open" title="Paste <script> here">It's {{ total }}</p>
</template>
<script type="application/ld+json">{"a": 1}</script>
<script generic="T extends Map<A, B>"
  setup lang="ts">
function total(items: T[]): number {
  return items ? 1 : 0
}
</script>
<style>p { color: red }</style>
"""
CELLS = [
    "%matplotlib inline\n!pip install x\nimport os",
    "%%bash\nif [ a ]; then b; fi",
    "def f(a):\n    return a or 1\n",
]


def notebook(cells, language="python", indent=1, split=lambda cell: cell.splitlines(keepends=True)):
    output = {"output_type": "display_data", "data": {"application/json": {"source": ["decoy"]}}, "metadata": {}}
    stored = [{"cell_type": "markdown", "source": ['def no(): "source": []']}]
    stored += [{"cell_type": "code", "outputs": [output], "source": split(cell)} for cell in cells]
    return json.dumps({"cells": stored, "metadata": {"kernelspec": {"language": language}}}, indent=indent).encode()


def line_of(text, part):
    return text[: text.index(part)].count(b"\n") + 1


@pytest.mark.parametrize("name", ["a.vue", "a.svelte"])
def test_a_components_script_is_parsed_and_its_markup_has_history(repo, name):
    repo.commit("Start", {name: VUE})
    repo.edit(name, '"open"', '"!open"')
    repo.commit("Fix the condition")
    report = scan()
    (file,), (function,) = report["files"], report["functions"]
    assert (function["name"], function["start_line"], function["end_line"]) == ("total", 8, 10)
    assert (function["metrics"]["cyclomatic"], function["history"]["fixes"]) == (2, 0)
    assert (file["parser"], file["syntax_error"], file["history"]["fixes"]) == ("tree-sitter", False, 1)


def test_a_notebooks_lines_point_into_its_file(repo):
    repo.commit("Start", {"a.ipynb": notebook(CELLS)})
    text = notebook(["x = 1", *CELLS[:2], CELLS[2].replace("or 1", "or 2")])
    repo.commit("Fix the default", {"a.ipynb": text})
    repo.commit("Fix the output", {"a.ipynb": (text := text.replace(b"decoy", b"other"))})
    report, first = scan(), line_of(text, b"def f")
    (file,), (function,) = report["files"], report["functions"]
    assert (function["name"], function["start_line"], function["end_line"]) == ("f", first, first + 1)
    assert (function["history"]["fixes"], file["history"]["fixes"]) == (1, 1)
    assert (file["metrics"]["cyclomatic"], file["syntax_error"]) == (2, False)
    assert json.loads(run("metrics", "--format", "json").stdout)["functions"][0]["start_line"] == first
    listing = run("explain", f"a.ipynb:{first}").stdout.splitlines()
    assert any(line.split()[:1] == [str(first + 1)] and "return a or 2" in line for line in listing)


def test_the_gate_reports_on_a_notebooks_own_line(repo):
    repo.commit("Start", {"a.ipynb": notebook(CELLS)})
    repo.write({"a.ipynb": (text := notebook([*CELLS, branchy("grown", 40)]))})
    repo.git("add", ".")
    (finding,) = (x for x in scan("--staged")["findings"] if x["rule"] == "complexity")
    assert (finding["function"], finding["start_line"]) == ("grown", line_of(text, b"def grown"))


def test_notebooks_as_other_tools_save_them(repo):
    files = {"one_line.ipynb": notebook(CELLS, indent=None), "strings.ipynb": notebook(CELLS, split=str)}
    others = {"r.ipynb": notebook(["x <- 1"], "R"), "empty.ipynb": '{"cells": []}', "merge.ipynb": "{\n<<<<<<< HEAD\n"}
    repo.commit("Start", files | others | {".ipynb_checkpoints/a-checkpoint.ipynb": notebook(CELLS)})
    report = scan()
    lines = {x["path"]: (x["start_line"], x["metrics"]["lines"]) for x in report["functions"]}
    assert lines == {path: (line_of(text, b"def f"), 2) for path, text in files.items()}
    assert by("path", report["files"])["r.ipynb"]["parser"] == "lines"
    reasons = [x["reason"] for x in report["skipped"]]
    assert (reasons[:2], reasons[2][:31]) == (["generated", "no code"], "not a readable notebook (line 2")
    assert run("explain", "one_line.ipynb:f").exit_code == run("scan", "--format", "html").exit_code == 0


@pytest.mark.parametrize("cell", ["x = foo(1,", 's = """oops'])
def test_an_unfinished_cell_does_not_hide_later_ones(repo, cell):
    repo.commit("Start", {"a.ipynb": notebook([cell, 'def f():\n    """Why."""\n    return 1'])})
    assert [function["name"] for function in scan()["functions"]] == ["f"]


def test_a_script_is_known_by_its_first_line(repo):
    scripts = {
        "deploy": ("#!/usr/bin/env python3.12\n" + branchy("f", 3), "Python"),
        "bin/rails": ("#!/usr/bin/env ruby\nputs 1\n", "Ruby"),
        "bin/serve": ("#!/usr/bin/env -S node --watch\ngo()\n", "JavaScript"),
        "v1.2/run": ("#! /bin/bash -e\necho 1\n", "Shell"),
    }
    repo.commit("Start", {path: text for path, (text, _) in scripts.items()} | {"LICENSE": "Free", "Makefile": "a:"})
    repo.commit("Fix the bound", {"deploy": scripts["deploy"][0].replace("2", "4")})
    repo.git("mv", "deploy", "ship")
    repo.commit("Rename the script")
    report = scan()
    assert sorted(x["language"] for x in report["files"]) == sorted(language for _, language in scripts.values())
    assert (report["skipped"], report["functions"][0]["history"]["fixes"]) == ([], 1)
    repo.write({"ship": "#!/usr/bin/python\n" + branchy("f", 40), "LICENSE": "Not free"})
    repo.git("add", ".")
    assert run("hook", "--gate").exit_code == 1


PLAIN = {
    "app/views/a.html.erb": "ERB",
    "a.j2": "Jinja",
    "shop/templates/a.html": "HTML template",
    "a.blade.php": "Blade",
    "A.cshtml": "Razor",
    "a.sh": "Shell",
    "a.sql": "SQL",
    "main.tf": "Terraform",
    "a.scss": "CSS",
    "a.ex": "Elixir",
    "a.m": "MATLAB",
}


def test_other_source_files_are_scored_from_their_lines_and_history(repo):
    data = ["a.json", "a.yaml", "Gemfile.lock", ".terraform.lock.hcl", "a.tfvars", "a.md", "a.csv", "docs/a.html"]
    repo.commit("Start", dict.fromkeys([*PLAIN, *data], "total = 1\nnext = 2\n"))
    for path in list(PLAIN)[:2]:
        repo.commit("Fix the total", {path: "total = 3\nnext = 2\n"})
    report = scan()
    files = by("path", report["files"])
    assert {path: (file["language"], file["parser"]) for path, file in files.items()} == {
        path: (language, "lines") for path, language in PLAIN.items()
    }
    assert (report["skipped"], report["functions"]) == ([], [])
    assert files["a.j2"]["history"]["fixes"] == 1
    assert files["a.j2"]["risk"] > files["a.sh"]["risk"] > 0
    assert files["a.j2"]["metrics"] == {"lines": 2, "comment_lines": 0, "blank_lines": 0}
    assert "Scored from lines and history alone, without functions: 1 " in run("scan").stdout


def test_every_command_takes_a_file_of_plain_lines(repo):
    repo.commit("Start", {"a.sh": "# why\necho 1\n", "a.py": "x = 1\n"})
    repo.write({"a.sh": "# why\necho 2\n"})
    repo.git("add", ".")
    scans = [("scan", *change, "--format", name) for name in FORMATS for change in ((), ("--staged",))]
    others = [("explain", "a.sh"), ("classify",), ("hook",), ("baseline",), ("metrics", "--format", "csv")]
    assert {command: run(*command).exit_code for command in scans + others} == dict.fromkeys(scans + others, 0)
    assert "code outside functions" in run("scan", "--staged", "--top", 0).stdout


def test_comments_in_plain_lines():
    row = measured("a.erb", "<%# one\n two %>\n<a href='#'>\n\n<!-- three -->\n")[""]
    assert (row["lines"], row["comment_lines"], row["blank_lines"]) == (1, 3, 1)


def test_the_text_decides_where_a_suffix_is_shared(repo):
    files = {
        "shop_fr.ts": '<?xml version="1.0"?>\n<!DOCTYPE TS>\n<TS version="2.1"></TS>\n',
        "dump.sql": "--\n-- PostgreSQL database dump\n--\nCOPY a FROM stdin;\n",
        "fee.sql": "CREATE OR REPLACE PROCEDURE fee IS\nBEGIN\n  NULL;\nEND;\n",
        "plot.m": "function y = plot(x)\n% why\ny = x';\nend\n",
        "Lamp.m": '#import "Lamp.h"\n@implementation Lamp\n- (void)toggle { }\n@end\n',
    }
    repo.commit("Start", files)
    report = scan()
    languages = {x["path"]: x["language"] for x in report["files"]}
    assert languages == {"fee.sql": "PL/SQL", "plot.m": "MATLAB", "Lamp.m": "Objective-C"}
    assert {x["path"]: x["reason"] for x in report["skipped"]} == dict.fromkeys(list(files)[:2], "not source code")


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *(("shift_jis", word) for word in ("計算機能", "一覧表", "表")),
        *(("gbk", word) for word in ("计算功能", "计算结果誠")),
        *(("big5", word) for word in ("成功", "不允許", "功")),
        *(("latin-1", word) for word in ("größe", "prüfen")),
    ],
)
def test_a_legacy_encoding_gives_the_same_functions(encoding, word):
    """In most of these words the last byte is a backslash."""
    c = f"// {word}\nint f(int a) {{\n    return a ? 1 : 0;\n}}\n"
    assert of_functions("cyclomatic", "a.c", f'void f() {{ puts("{word}"); if (a) b(); }}'.encode(encoding)) == {"f": 2}
    python = f'def {word}(a):\n    print("{word}")\n    return a or 1\n'
    assert of_functions("cyclomatic", "a.c", c.encode(encoding)) == {"f": 2}
    assert of_functions("cyclomatic", "a.py", python.encode(encoding)) == {word: 2}
