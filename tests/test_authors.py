"""Who knows the code: authors, reviewers, owners, and sums by folder."""

import json

import pytest
from conftest import assert_one_line, branchy, by, readable, run, scan

from codedefect.base.folders import folder_groups
from codedefect.reports import FORMATS
from codedefect.workspace.owners import CodeOwners


@pytest.fixture
def team(repo):
    """`ann` wrote both functions and left. `bob`, also known as `robert`, and a bot edited the second."""
    repo.commit("Start", {"a.py": branchy("first", 3) + branchy("second", 3)}, author="ann")
    repo.write({".mailmap": "bob <bob@example.com> <robert@example.com>\n"})
    for number, author in enumerate(["bob", "robert", "renovate[bot]"]):
        repo.edit("a.py", f"second_{number}", f"limit_{number}")
        repo.commit("Fix a crash, as eve@example.org asked", days=100, author=author)
    repo.commit("Add a module", {"b.py": "x = 1\n"}, author="cy@example.org")
    return repo


def commits(unit):
    return {author["name"]: author["commits"] for author in unit["authors"]}


def test_authors_agree_with_shortlog_but_for_bots(team):
    report = scan()
    shortlog = dict(line.split("\t")[::-1] for line in team.git("shortlog", "-sn", "HEAD", "--", "a.py").splitlines())
    file, functions = by("path", report["files"])["a.py"], by("name", report["functions"])
    assert commits(file) == {name: int(count) for name, count in shortlog.items() if "[bot]" not in name}
    assert (commits(functions["first"]), commits(functions["second"])) == ({"ann": 1}, {"bob": 2, "ann": 1})
    last = team.git("log", "-1", "--author=ann", "--format=%as")
    assert file["authors"][1] == {"name": "ann", "commits": 1, "last_active": last, "is_active": False}
    assert scan("--no-history")["files"][0]["authors"] is None


@pytest.mark.parametrize(("address", "expected"), [("a@b.org", {"Ann": 2}), ("root@box", {"Ann": 1, "ann7": 1})])
def test_two_names_with_one_address_are_one_person(repo, address, expected):
    for name in "ann7", "Ann":
        repo.commit("Edit", {"a.py": f"{name} = 1\n"})
        repo.git("commit", "--amend", "--no-edit", f"--author={name} <{address}>")
    assert commits(scan()["files"][0]) == expected


@pytest.mark.parametrize("name", ["github-actions", "Release Bot", "pre-commit-ci[bot]", "Hosted Weblate", "Copilot"])
def test_a_bot_is_no_author(repo, name):
    repo.commit("Start", {"a.py": "x = 1\n"}, author="Abbot")
    repo.commit("Edit", {"a.py": "x = 2\n"}, author=name)
    assert commits(scan()["files"][0]) == {"Abbot": 1}


def test_a_sweep_makes_nobody_an_author_unless_it_adds_the_file(repo):
    for author in "ann", "bob":
        repo.commit("Sweep", {f"m{number}.py": f"{author} = {number}\n" for number in range(31)}, author=author)
    assert commits(scan()["files"][0]) == {"ann": 1}


def test_explain_says_who_is_left_and_falls_back_on_older_history(team):
    assert "only bob is still active" in run("explain", "a.py:second").stdout
    assert "none has written a commit in 6 months" in run("explain", "a.py:first").stdout
    for number in range(12):
        team.commit("Go on", {"b.py": f"x = {number + 2}\n"}, days=100, author="dee")
    found = json.loads(run("explain", "a.py", "--format", "json").stdout)
    assert (found["authors"], [author["name"] for author in found["file_authors"]]) == ([], ["bob", "ann"])


def test_the_commit_at_which_a_shallow_clone_ends_makes_nobody_an_author(team, tmp_path):
    team.commit("Go on", {"b.py": "x = 2\n"}, days=40, author="dee")
    team.git("clone", "-q", "--depth", "2", team.path.as_uri(), str(tmp_path / "shallow"))
    assert "Who knows" not in run("explain", tmp_path / "shallow/a.py").stdout


def test_a_review_names_active_people_other_than_its_author(team, monkeypatch):
    team.edit("a.py", "limit_0", "other(x)")
    assert scan("--diff", "HEAD")["change"]["reviewers"] == ["bob"]
    monkeypatch.setenv("GIT_AUTHOR_NAME", "robert")
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", "robert@example.com")
    assert scan("--diff", "HEAD")["change"]["reviewers"] == []
    team.commit("Change it", author="dee")
    assert "Who knows this code: bob." in run("scan", "--diff", "HEAD~", "--top", 0).stdout


def test_no_report_holds_an_address(team):
    team.write({"CODEOWNERS": "a.py bob@example.com\nb.py stranger@example.com\n"})
    commands = [("scan", "--group-by", "owner", "--format", name) for name in FORMATS]
    commands += [("scan",), ("explain", "a.py"), ("explain", "b.py", "--format", "json"), ("trend",)]
    assert not any("@example." in readable(run(*command).output) for command in commands)
    assert [each["owner"] for each in scan("--group-by", "owner")["owners"]] == ["bob", "stranger@…"]


def test_owners_are_listed_by_name_with_their_sums(team):
    assert_one_line(run("scan", "--group-by", "owner"), "needs a CODEOWNERS file")
    team.write({".github/CODEOWNERS": b"\xef\xbb\xbfa.py @zed @org/core\r\n[x].py @no\r\n", "CODEOWNERS": "* @unused"})
    report = scan("--group-by", "owner")
    fixes = {file["path"]: file["expected_fixes"] for file in report["files"]}
    assert [(each["owner"], each["expected_fixes"]) for each in report["owners"]] == [
        ("@org/core", fixes["a.py"]),
        ("@zed", fixes["a.py"]),
        (None, fixes["b.py"]),
    ]
    assert ".github/CODEOWNERS:2 is not valid" in run("scan", "--group-by", "owner").stderr


@pytest.mark.parametrize(
    ("text", "owned", "others"),
    [
        ("* @x", ["a", "a/b/.c"], []),
        ("* @y\n*.js @x #inline comment", ["a.js", "b/a.js"], ["a.jsx", "A.JS"]),
        ("/build/logs/ @x", ["build/logs/a", "build/logs/b/c"], ["a/build/logs/a", "build/logs"]),
        ("docs/* @x", ["docs/start.md"], ["docs/build/trouble.md", "a/docs/b.md"]),
        ("apps/ @x", ["apps/a", "b/apps/c/d"], ["myapps/a", "b/apps"]),
        ("**/logs @x", ["build/logs/a", "logs/a", "deep/er/logs/a/b"], ["logs2/a"]),
        ("/apps/ @x\n/apps/github", ["apps/a"], ["apps/github/a"]),
        ("/apps/ @x\n/apps/github @y", ["apps/githubs"], ["apps/github/a/b"]),
        ("* @x\n!a.py @y\n[ab].py @y\n\\#c @y\nd.py nobody", ["a.py", "#c", "d.py"], []),
        ("my\\ lib/ @x\n/src/** @x\n/app/\\[id\\]/ @x", ["my lib/a", "src/a/b", "app/[id]/a"], ["app/i/a"]),
    ],
)
def test_codeowners_as_github_reads_it(text, owned, others):
    owners = CodeOwners(text, "CODEOWNERS", is_gitlab=False)
    assert [path for path in owned + others if owners.owners_of(path) == ["@x"]] == owned


def test_an_owners_case_does_not_count():
    assert CodeOwners("a @Org/Core\nb @org/core @ORG/core", "", is_gitlab=False).owners_of("b") == ["@Org/Core"]


def test_codeowners_as_gitlab_reads_it():
    text = "* @all\n!*.lock\n*.lock @all\n[Docs][2] @writers\ndocs/\nlib/a.md @ann\n"
    text += "^[Code] @@developer\n/src/\n[DOCS]\n/b @bob"
    owners = CodeOwners(text, "CODEOWNERS", is_gitlab=True)
    assert {path: owners.owners_of(path) for path in ("x/docs/y/z", "x/lib/a.md", "src/a.lock", "b", "b/c")} == {
        "x/docs/y/z": ["@all", "@writers"],
        "x/lib/a.md": ["@all", "@ann"],
        "src/a.lock": ["@@developer"],
        "b": ["@all", "@bob"],
        "b/c": ["@all"],
    }


def test_a_folder_is_divided_only_while_it_hides_too_much():
    drivers = {f"src/driver/{name}/a.ts": 25 for name in ("mysql", "oracle")}
    rest = {f"src/{name}/deep/a.ts": 10 for name in "abcd"}
    groups = folder_groups(drivers | rest | {"src/index.ts": 5, "setup.js": 1, "tools/x/y.js": 4})
    assert set(groups.values()) == {"src/driver", "src/a", "src/b", "src/c", "src/d", "src/*", "*", "tools"}
    assert set(folder_groups({"m/java/org/a/A.java": 5, "m/java/org/b/B.java": 5}).values()) == {
        "m/java/org/a",
        "m/java/org/b",
    }
