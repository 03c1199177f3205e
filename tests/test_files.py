"""Which files a scan takes, and what it says of the others."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import by, run, scan

from codedefect.base.limits import MAX_BYTES

CODE = 'def menu(x):\n    # café\n    if x:\n        return "crêpe"\n    return ""\n'


def outcome(*arguments):
    report = scan(*arguments)
    return {file["path"]: "scanned" for file in report["files"]} | {x["path"]: x["reason"] for x in report["skipped"]}


def test_what_is_left_out_is_counted(repo):
    expected = {
        "app.py": "scanned",
        "_pytest/main.py": "scanned",
        "latest/contest.py": "scanned",
        "src/main/java/com/example/ChiSquareTest.java": "scanned",
        "src/Latest.java": "scanned",
        "tests/helper.py": "test",
        "pkg/conftest.py": "test",
        "src/test/java/Helper.java": "test",
        "src/app.test.js": "test",
        "pkg/_vendor/six.py": "vendored",
        ".venv/lib/site-packages/six.py": "vendored",
        "api_pb2.py": "generated",
        "main.hs": "scanned",
    }
    repo.write({path: "class A {}" if path.endswith("java") else CODE for path in expected} | {"README.md": "Hello"})
    assert outcome() == expected
    assert "Left out 7 files: 4 test, 2 vendored, 1 generated." in run("scan").stdout
    assert outcome("--include-tests")["tests/helper.py"] == "scanned"


def test_gitattributes_have_the_last_word(repo):
    attributes = "api.py linguist-generated\nvendor/** -linguist-vendored\n"
    repo.write({"api.py": CODE, "vendor/orders.py": CODE, ".gitattributes": attributes})
    assert outcome() == {"api.py": "generated", "vendor/orders.py": "scanned"}


def test_a_named_file_is_scanned(repo):
    repo.write(
        {"tests/test_a.py": CODE, "gen.py": f"# @generated\n{CODE}", "x.py": CODE, ".gitignore": "x.py", "a.md": ""}
    )
    assert outcome("tests/test_a.py", "gen.py", "x.py", "a.md", "--exclude", "*.py") == {
        **dict.fromkeys(["tests/test_a.py", "gen.py", "x.py"], "scanned"),
        "a.md": "unsupported language",
    }


def test_a_named_folder_is_scanned_whatever_its_name(repo):
    repo.write(dict.fromkeys(["tests/test_a.py", "vendor/lib/a.py", "vendor/lib/tests/b.py", "vendor/other.py"], CODE))
    expected = {"tests/test_a.py": "scanned", "vendor/lib/a.py": "scanned", "vendor/lib/tests/b.py": "test"}
    assert outcome("tests", "vendor/lib") == expected


def test_a_long_list_of_paths_takes_those_and_no_others(repo):
    repo.commit("Start", {f"p{n}/a.py": CODE for n in range(30)})
    repo.write({f"p{n}/a.py": CODE for n in range(30, 60)})
    assert set(outcome(*(f"p{n}" for n in range(2, 58)))) == {f"p{n}/a.py" for n in range(2, 58)}


@pytest.mark.parametrize("with_git", [True, False])
def test_nested_gitignore_files_are_obeyed(repo, with_git):
    repo.write(dict.fromkeys(["a.py", "out/b.py", "lib/c.py", "lib/d_tmp.py", "lib/keep_tmp.py", "c.py"], CODE))
    repo.write({".gitignore": b"\xef\xbb\xbfout/\r\n*_tmp.py\r\n", "lib/.gitignore": "/c.py\n!keep_tmp.py\n"})
    if not with_git:
        shutil.rmtree(repo.path / ".git")
    assert set(outcome()) == {"a.py", "c.py", "lib/keep_tmp.py"}
    assert set(outcome("lib")) == {"lib/keep_tmp.py"}


def test_one_bad_file_never_ends_a_scan(repo):
    repo.write(
        {
            "good.py": CODE,
            "broken.py": f"def oops(:\n    if\n\n{CODE}",
            "binary.py": bytes(range(256)) * 9,
            "bundle.py": "a=1;" * 200_000,
            "huge.py": b"x = 1\n" * (MAX_BYTES // 6 + 1),
            "empty.py": "# nothing\n",
            os.fsdecode(b"caf\xe9.py"): CODE,
        }
    )
    (repo.path / "loop.py").symlink_to("loop.py")
    (repo.path / "around").symlink_to(".")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    assert outcome() == {
        "good.py": "scanned",
        "broken.py": "scanned",
        "binary.py": "not text",
        "bundle.py": "minified",
        "huge.py": "too large (over 4 MiB)",
        "empty.py": "no code",
        "caf\\xe9.py": "name is not UTF-8",
        "loop.py": "symbolic link",
        "module": "submodule",
    }
    files = by("path", scan()["files"])
    assert (files["broken.py"]["syntax_error"], files["good.py"]["syntax_error"]) == (True, False)
    complaints = run("scan").stderr
    assert "skipped binary.py: not text" in complaints
    assert "of broken.py, so a function there may be missing" in complaints


def test_an_unreadable_file_is_named(repo, monkeypatch):
    repo.write({"good.py": CODE, "secret.py": CODE})

    def refuse(path, mode):  # root can read a file whatever its mode
        if path.endswith("secret.py"):
            raise PermissionError(13, "Permission denied")
        return Path(path).open(mode)

    monkeypatch.setattr("codedefect.base.text.open", refuse, raising=False)
    assert outcome() == {"good.py": "scanned", "secret.py": "unreadable (Permission denied)"}


@pytest.mark.parametrize(
    "saved",
    [
        CODE.encode("utf-8-sig"),
        CODE.encode("utf-16"),
        CODE.encode("latin-1"),
        CODE.replace("\n", "\r\n").encode(),
        CODE.replace("\n", "\r").encode(),
        CODE.replace("    ", "\t").encode(),
        CODE.rstrip().encode(),
    ],
    ids=["bom", "utf-16", "latin-1", "crlf", "cr", "tabs", "no final newline"],
)
def test_a_file_scores_the_same_however_it_was_saved(repo, saved):
    repo.commit("Add a menu", {"a.py": CODE})
    clean = scan()
    repo.write({"a.py": saved})
    assert scan() == clean
