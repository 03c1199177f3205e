"""The gate blocks what is worse, and nothing else. `test_hooks.py` has the cases that need a hook's framework."""

import json
import shutil

import pytest
from conftest import Repo, assert_one_line, run, scan

BASELINE = ".codedefect-baseline.json"


def steps(word, numbers):
    return "".join(f"    if x == {number}:\n        x = {word}_{number}(x)\n" for number in numbers)


def function(name, branches, word="step", more=""):
    """Functions with different words still share half of their statements."""
    return f"def {name}(x):\n{steps(word, range(branches))}{more}    return x\n\n\n"


def route(path, branches):
    body = "".join(f"  if (req.kind === {number}) res.send({path}{number}(req));\n" for number in range(branches))
    return f"app.get('/{path}', (req, res) => {{\n{body}  res.end();\n}});\n\n"


def gate(repo, files, *arguments):
    """Stage the files, and run the hook as a script would."""
    repo.write(files)
    repo.git("add", "-A")
    return run("hook", "--gate", *(arguments or files))


def main_is_green():
    return run("scan", "--no-classify", "--fail-on", "warning").exit_code == 0


def accept(repo, files):
    repo.commit("Start", files)
    run("baseline")
    repo.commit("Accept")


WHOLE = function("parse", 40, "head", steps("tail", range(40)))
HEAD, TAIL = function("parse", 40, "head", "    x = parse_tail(x)\n"), function("parse_tail", 40, "tail")
WRAPPER = "def parse(x):\n    return _parse(x)\n"
NO_NEW_DEBT = {
    "a rename behind a wrapper": ({"a.py": function("parse", 40)}, {"a.py": function("_parse", 40) + WRAPPER}),
    "swapped names": (
        {"a.py": function("f", 40) + function("g", 60, "other")},
        {"a.py": function("g", 40) + function("f", 60, "other")},
    ),
    "a callback above an old one": ({"a.js": route("big", 40)}, {"a.js": route("ping", 0) + route("big", 40)}),
    "a move that empties a file": ({"a.py": WHOLE}, {"a.py": "", "b.py": WHOLE}),
    "a split": ({"a.py": WHOLE}, {"a.py": HEAD + TAIL}),
    "a split over two files": ({"a.py": WHOLE}, {"a.py": HEAD, "b.py": TAIL}),
    "a split that renames a variable": ({"a.py": WHOLE}, {"a.py": HEAD + TAIL.replace("x", "value")}),
    "a split of equal lines": (
        {"a.c": f"void f(int x) {{\n{'if (x) x--;' * 80}\n}}"},
        {"a.c": f"void f(int x) {{\n{'if (x) x--;' * 40}\n}}\nvoid g(int x) {{\n{'if (x) x--;' * 40}\n}}"},
    ),
    "code that moves into a small function": (
        {"a.py": WHOLE + function("parse_tail", 3, "own")},
        {"a.py": HEAD + function("parse_tail", 3, "own", steps("tail", range(40)))},
    ),
}
NEW_DEBT = {
    "another function in its place": ({"a.py": function("f", 60)}, {"a.py": function("g", 40, "other")}),
    "a namesake in another file": ({"a.py": function("f", 40)}, {"a.py": "", "b.py": function("f", 40, "other")}),
    "another callback in its place": ({"a.js": route("big", 60)}, {"a.js": route("other", 40)}),
    "growth beside a removal": (
        {"a.py": function("f", 60) + function("g", 3, "other")},
        {"a.py": function("g", 40, "other")},
    ),
    "a new function under the old name": (
        {"a.py": function("f", 40)},
        {"a.py": function("g", 40) + function("f", 40, "other")},
    ),
    "a copy of one half": ({"a.py": WHOLE}, {"a.py": WHOLE + TAIL}),
    "two copies of the half that moved": ({"a.py": WHOLE}, {"a.py": HEAD + TAIL, "b.py": TAIL}),
    "a split that hides growth": (
        {"a.py": WHOLE},
        {"a.py": function("parse", 40, "head", steps("new", range(40))) + TAIL},
    ),
    "two functions joined": ({"a.py": HEAD + TAIL}, {"a.py": WHOLE}),
}


@pytest.mark.parametrize(("before", "after"), NO_NEW_DEBT.values(), ids=NO_NEW_DEBT)
def test_old_code_passes_the_gate_and_the_baseline(repo, tmp_path, monkeypatch, before, after):
    accept(repo, before)
    monkeypatch.setenv("PRE_COMMIT", "1")  # which passes the files in batches
    assert [gate(repo, after, path).output for path in after] == [""] * len(after)
    repo.commit("Refactor")
    shutil.rmtree(repo.path / ".git")  # the baseline alone must do
    assert main_is_green()
    assert [run("scan", "--fail-on", "warning", path).exit_code for path in after] == [0] * len(after)


@pytest.mark.parametrize(("before", "after"), NEW_DEBT.values(), ids=NEW_DEBT)
def test_new_debt_has_no_cover(repo, before, after):
    accept(repo, before)
    assert (gate(repo, after).exit_code, main_is_green()) == (1, False)


@pytest.mark.parametrize("files", [["README.md", "a.py"], ["README.md"], ["b.py"], ["gone.py"]])
def test_the_files_passed_do_not_choose_what_is_compared(repo, files):
    repo.commit("Start", {"a.py": function("old", 40), "b.py": function("knot", 40)})
    assert gate(repo, {"a.py": f"LIMIT = 3\n{function('old', 40)}", "README.md": "Words"}, *files).exit_code == 0
    assert gate(repo, {"a.py": function("old", 50)}, *files).exit_code == 1


def test_a_missing_file_is_an_error_when_files_are_checked(repo):
    repo.commit("Start", {"a.py": function("f", 1)})
    assert_one_line(run("hook", "--gate", "gone.py"), "gone.py: No such file")


@pytest.mark.parametrize("is_tracked", [False, True])
def test_settings_and_a_baseline_count_only_once_staged(repo, is_tracked):
    repo.commit("Start", {"a.py": function("f", 3)})
    if is_tracked:
        accept(repo, {".codedefect.toml": ""})
    gate(repo, {"a.py": function("f", 50)})
    run("baseline")
    for config in "rules.complexity.above = 99", "broken":
        repo.write({".codedefect.toml": config})
        result = run("scan", "--staged", "--fail-on", "warning")
        assert (result.exit_code, "count only after `git add`" in result.stderr) == (1, True)
        assert ("neither staged nor committed" in result.stderr) != is_tracked
    repo.git("add", BASELINE)
    (repo.path / BASELINE).unlink()
    assert run("scan", "--staged", "--fail-on", "warning").exit_code == 0


def test_a_merge_with_a_rename_on_one_side(repo):
    repo.commit("Start", {"a.py": function("f", 20) + function("g", 3, "other")})
    repo.git("switch", "-qc", "topic")
    repo.commit("Grow", {"a.py": function("f", 40) + function("g", 3, "other")})
    repo.git("switch", "-q", "trunk")
    repo.git("mv", "a.py", "b.py")
    repo.commit("Rename", {"b.py": function("f", 20) + function("g", 4, "other")})
    repo.git("merge", "--no-commit", "topic")
    assert gate(repo, {}, "b.py").output == ""


def test_a_partial_clone_that_lacks_the_base_gets_a_cure_that_works(repo, tmp_path):
    repo.commit("Start", {"a.py": function("f", 40)})
    repo.commit("Note", {"a.py": function("f", 40) + "# a comment\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), str(tmp_path / "partial"))
    command = "scan", "--diff", "HEAD~", "--fail-on", "warning", tmp_path / "partial"
    assert_one_line(run(*command), "git diff BASE")
    Repo(tmp_path / "partial").git("diff", "HEAD~")
    assert run(*command).exit_code == 0


def test_an_old_version_that_is_not_text_makes_no_finding(repo):
    repo.commit("Start", {"a.py": function("f", 40) + "\0"})
    result = gate(repo, {"a.py": function("f", 40)})
    assert (result.exit_code, "counts as old: not text" in result.stderr) == (0, True)


@pytest.mark.parametrize("has_baseline", [False, True])
@pytest.mark.parametrize(("step", "blocked"), [(1, [37, 43]), (2, [37, 43]), (5, [41])])
def test_growth_in_small_steps_is_blocked_each_time_it_exceeds_the_margin(repo, has_baseline, step, blocked):
    (accept if has_baseline else lambda repo, files: repo.commit("Start", files))(repo, {"a.py": function("f", 30)})
    found = []
    for branches in range(30 + step, 44, step):
        if gate(repo, {"a.py": function("f", branches)}).exit_code:
            found.append(branches + 1)
            if has_baseline:
                run("baseline")
        repo.commit("Grow")
        assert main_is_green() == has_baseline
    assert found == blocked


def test_growth_is_followed_through_renames_and_moves(repo):
    repo.commit("Start", {"a.py": function("f", 30)})
    first = repo.commit("Grow", {"a.py": function("f", 33)})
    repo.commit("Add a neighbour", {"a.py": function("g", 9, "other") + function("f", 33)})
    repo.commit("Move", {"a.py": function("g", 9, "other"), "b.py": function("moved", 33)})
    repo.git("mv", "b.py", "c.py")
    repo.commit("Rename")
    assert gate(repo, {"c.py": function("moved", 35)}).exit_code == 0
    gate(repo, {"c.py": function("moved", 36)})
    assert scan("--staged")["findings"][0]["message"].endswith(f"It was 34, and 31 before commit {first[:7]}.")


def test_a_function_that_was_cleaned_up_cannot_creep_back(repo):
    accept(repo, {"a.py": function("f", 60)})
    repo.commit("Simplify", {"a.py": function("f", 35)})
    repo.commit("Grow", {"a.py": function("f", 39)})
    assert gate(repo, {"a.py": function("f", 43)}).exit_code == 1


def test_a_renewed_baseline_starts_the_margin_afresh(repo):
    repo.commit("Start", {"a.py": function("f", 30)})
    accept(repo, {"a.py": function("f", 34)})
    assert gate(repo, {"a.py": function("f", 39)}).exit_code == 0


def test_the_baseline_stops_creep_without_history(repo):
    accept(repo, {"a.py": function("f", 30)})
    repo.commit("Grow", {"a.py": function("f", 34)})
    assert "It was 35, and the baseline accepts 31." in gate(repo, {"a.py": function("f", 38)}, "--no-history").stdout


def test_renewing_the_baseline_for_one_file_excuses_no_other(repo):
    accept(repo, {"a.py": function("f", 40), "b.py": function("g", 3, "other")})
    repo.commit("Simplify", {"a.py": function("f", 3)})
    repo.write({"a.py": function("f", 40), "b.py": function("g", 40, "other")})
    run("baseline", "b.py")
    said = gate(repo, {}).stdout
    assert ("f has a" in said, "g has a" in said) == (True, False)


def test_renewing_one_file_keeps_the_cover_of_code_that_left_it(repo):
    accept(repo, {"a.py": WHOLE})
    repo.commit("Split", {"a.py": HEAD, "b.py": TAIL})
    repo.write({"b.py": function("parse_tail", 60, "tail")})
    run("baseline", "a.py")
    assert gate(repo, {}).exit_code == 1
    repo.write({"b.py": TAIL})
    assert main_is_green()


def test_a_baseline_of_format_1_follows_a_split_too(repo):
    repo.write({"a.py": WHOLE})
    run("baseline")
    stored = json.loads((repo.path / BASELINE).read_text())
    entries = [{key: value for key, value in entry.items() if key != "words"} for entry in stored["entries"]]
    repo.commit("Accept", {BASELINE: json.dumps(stored | {"format_version": 1, "entries": entries})})
    assert gate(repo, {"a.py": HEAD, "b.py": TAIL}).output == ""
    repo.commit("Split")
    assert main_is_green()


def test_a_finding_that_main_already_has_blocks_no_change(repo):
    accept(repo, {"a.py": function("f", 3)})
    repo.commit("Slip past the gate", {"a.py": function("f", 40)})
    assert gate(repo, {"a.py": function("renamed", 41)}).output == ""


def test_layout_makes_no_finding_but_may_need_a_renewed_baseline(repo):
    calls = "def f(x):\n" + "".join(f"    step_{number}(x)\n" for number in range(100))
    wrapped = {"a.py": calls.replace("(x)\n", "(\n        x,\n    )\n")}
    repo.commit("Start", {"a.py": calls})
    assert gate(repo, wrapped).output == ""
    accept(repo, {"a.py": calls})
    assert_one_line(gate(repo, wrapped), "f in a.py [long-function]. To accept them, run `codedefect baseline a.py`")
    run("baseline", "a.py")
    assert (gate(repo, {}).output, main_is_green()) == ("", True)


def test_a_revert_to_accepted_code_can_be_accepted_again(repo):
    accept(repo, {"a.py": function("f", 60)})
    for _ in range(2):
        repo.commit("Simplify", {"a.py": function("f", 3)})
        result = gate(repo, {"a.py": function("f", 60)})
        assert (result.exit_code, "`codedefect baseline --again a.py`" in result.stderr) == (1, True)
        run("baseline", "--again", "a.py")
        assert gate(repo, {}).output == ""
        repo.commit("Revert")
        run("baseline")
        assert repo.git("status", "--porcelain") == ""


def test_a_split_is_no_cover_for_new_branches(repo):
    repo.commit("Start", {"a.py": WHOLE})
    assert gate(repo, {"a.py": HEAD + function("parse_tail", 45, "tail")}).exit_code == 0
    said = gate(repo, {"a.py": HEAD + function("parse_tail", 46, "tail")}).stdout
    assert "The code that it took from parse explains at most 41." in " ".join(said.split())


def promote_a_test(repo):
    repo.commit("Add a helper", {"tests/b.py": function("g", 40, "other")})
    repo.git("mv", "tests/b.py", "b.py")


def tighten_the_config(repo):
    repo.commit("Add", {"b.py": function("g", 25, "other")})
    repo.write({".codedefect.toml": "rules.complexity.above = 20"})


def drop_an_entry(repo):
    before = (repo.path / BASELINE).read_text()
    accept(repo, {"b.py": function("g", 40, "other")})
    repo.write({BASELINE: before})


def remove_an_ignore_comment(repo):
    repo.commit("Add", {"b.py": "# codedefect: ignore[complexity]\n" + function("g", 40, "other")})
    repo.write({"b.py": function("g", 40, "other")})


def merge_a_branch_older_than_the_baseline(repo):
    repo.git("switch", "-qc", "topic", "HEAD~")
    repo.commit("Add", {"b.py": function("g", 40, "other")})
    repo.git("switch", "-q", "trunk")
    repo.git("merge", "--no-commit", "topic")


def resolve_a_conflict_in_the_baseline_with_ours(repo):
    repo.git("switch", "-qc", "topic")
    accept(repo, {"b.py": function("g", 40, "other")})
    repo.git("switch", "-q", "trunk")
    accept(repo, {"c.py": function("h", 40, "third")})
    assert repo.git("merge", "topic", check=False).returncode
    repo.git("checkout", "--ours", BASELINE)


@pytest.mark.parametrize(
    "change",
    [
        promote_a_test,
        tighten_the_config,
        drop_an_entry,
        remove_an_ignore_comment,
        merge_a_branch_older_than_the_baseline,
        resolve_a_conflict_in_the_baseline_with_ours,
    ],
)
def test_a_change_that_would_turn_main_red_asks_for_the_baseline(repo, change):
    accept(repo, {"a.py": function("f", 40)})
    change(repo)
    assert_one_line(gate(repo, {}), "g in b.py [complexity]. To accept them, run `codedefect baseline b.py`")
    run("baseline", "b.py")
    assert (gate(repo, {}).output, main_is_green()) == ("", True)


def test_a_red_main_does_not_hold_up_other_changes_to_the_baseline(repo):
    accept(repo, {"a.py": function("f", 40)})
    repo.commit("Slip past the gate", {"b.py": function("g", 40, "other")})
    assert gate(repo, {".codedefect.toml": "rules.complexity.above = 29"}).output == ""


NO_LOGIC = {
    "a.py": (
        'import os\n\ndef f(x):\n    """Old."""\n    return g(x, \'a\')\n',
        'from os import (\n    path,\n)\n\ndef f(x):\n    """New\n    words."""\n    import re\n'
        '    return (\n        g(x, "a",)  # why\n    )\n',
    ),
    "a.js": (
        "const a = require('a')\nconst f = x => { if (x) g(x) }\n",
        "import {\n  b,\n} from 'b';\nconst {\n  a,\n} = require('a');\n/*\n why\n*/\n"
        "const f = (x) => {\n  if (x) {\n    g(x);\n  }\n};\n",
    ),
    "literals.py": (
        "def f(x):\n    y: (dict[str, int] | None) = 0xFF\n    return 'it\\'s ' f'{x} ' 'now'\n",
        'def f(x):\n    y: dict[str, int] | None = 0xff\n    return f"it\'s {x} now"\n',
    ),
    "a.go": (
        'package a\nimport "os"\nfunc f() { g() }\n',
        'package a\nimport (\n\t"os"\n\tre "regexp"\n)\n// Why.\nfunc f() {\n\tg()\n}\n',
    ),
    "a.c": (
        "#include <a.h>\nint f(void) { return 1; }\n",
        '#include "b.h"\n/* why */\nint f(void)\n{\n  return (1);\n}\n',
    ),
    "a.rs": ("use a::b;\nfn f() { g(); }\n", "use a::{\n    b,\n    c,\n};\n/// Why.\nfn f() {\n    g();\n}\n"),
    "A.kt": ("import a.b\nfun f() {\n  g()\n}\n", "import a.c\n// Why.\nfun f() {\n    g(\n    )\n}\n"),
}


@pytest.mark.parametrize("path", NO_LOGIC)
def test_imports_comments_and_layout_touch_nothing(repo, path):
    before, after = NO_LOGIC[path]
    repo.commit("Start", {path: before})
    gate(repo, {path: after})
    assert scan("--staged")["files"] == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "def f(a, b):\n    return a + b * 2\n", "def f(a, b):\n    return (a + b) * 2\n"),
        (
            "a.py",
            "def f(a):\n    with a:\n        g()\n    h()\n",
            "def f(a):\n    with a:\n        g()\n        h()\n",
        ),
        ("a.py", "def f():\n    g()\n    h()\n", "def f():\n    h()\n    g()\n"),
        ("a.py", "def f():\n    return ['a' 'b']\n", "def f():\n    return ['a', 'b']\n"),
        ("a.py", "def f(x):\n    return '{x}'\n", "def f(x):\n    return f'{x}'\n"),
        ("a.c", "void f() {\n#if A\n  g();\n#endif\n}\n", "void f() {\n#if B\n  g();\n#endif\n}\n"),
    ],
)
def test_edits_that_look_like_layout_touch_their_function(repo, path, before, after):
    repo.commit("Start", {path: before})
    gate(repo, {path: after})
    assert [each["name"] for each in scan("--staged")["functions"]] == ["f"]


def test_a_missing_partner_is_reported_for_code_and_not_for_an_import(repo):
    for number in range(7):
        repo.commit("Change both", dict.fromkeys(("a.py", "b.py"), f"LIMIT = {number}\n"))
    assert gate(repo, {"a.py": "import os\nLIMIT = 6\n"}).output == ""
    assert "missing-partner" in gate(repo, {"a.py": "LIMIT = 7\n"}).stdout


def test_edits_outside_functions_are_reported(repo):
    repo.commit("Start", {"a.py": function("f", 1) + "LIMIT = 1\n", "b.c": "#define LIMIT 1\nint f() { return 1; }\n"})
    gate(repo, {"a.py": function("f", 1) + "LIMIT = 2\n", "b.c": "#define LIMIT 2\nint f() { return 1; }\n"})
    assert {file["path"]: file["edit_outside_functions"] for file in scan("--staged")["files"]} == {"a.py": 7, "b.c": 1}
    for format_name in "table", "markdown":
        report = run("scan", "--staged", "--top", 0, "--format", format_name).stdout
        assert ("a.py:7" in report, "touches code outside functions in 2 files" in report) == (True, True)


def test_wrapping_a_macro_or_a_directive_touches_nothing(repo):
    code = (
        'int f(int a) {\n#define STEP(x) do { g(x, 1); h(x); } while (0)\n#define NAME "a b"\n'
        "#if defined(A) && defined(B)\n  STEP(a);\n#endif\n  return a;\n}\n"
    )
    repo.commit("Start", {"a.c": code})
    wrapped = code.replace("do {", "\\\n  do {  \\\n").replace("&& ", "&& \\\n  ").replace("NAME ", "NAME \\\n  ")
    for text, touched in (
        (wrapped, []),
        (wrapped.replace("h(x)", "k(x)"), ["f"]),
        (wrapped.replace("(B)", "(C)"), ["f"]),
    ):
        repo.write({"a.c": text})
        assert [function["name"] for function in scan("--diff", "HEAD")["functions"]] == touched
