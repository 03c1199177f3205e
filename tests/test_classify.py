"""The shipped classifier, in `classify` and in a scan's reports."""

import json
import re
import shutil
from importlib.resources import files

import pytest
from conftest import assert_one_line, branchy, by, run, scan

from codedefect.classify.front_end import MAX_BYTES

NETWORK = """\
def fetch(host, port, request):
    connection = open_socket(host, port, timeout=proxy.connect_timeout)
    connection.send(http_headers(request.method, request.url, request.cookies))
    response = connection.recv()
    if response.status == 301:
        return redirect(response.headers["Location"], token="server password")
    return response.body
"""
STORAGE = """\
package a

func Save(db *DB, table string, row Row) error {
    tx := db.BeginTransaction()
    statement := tx.Prepare("INSERT INTO " + table + " (primary_key, column) SELECT id FROM schema")
    if _, err := statement.ExecSQL(row.Columns); err != nil {
        return tx.Rollback()
    }
    return tx.Commit()
}
"""


@pytest.fixture
def project(repo):
    repo.commit("Start", {"one.py": NETWORK, "two.go": STORAGE, "three.py": "qzx = wvk\n"})
    return repo


def classified(*arguments):
    return by("path", json.loads(run("classify", "--format", "json", *arguments).stdout)["files"])


def labels(files):
    return {path: file["classification"] and file["classification"]["label"] for path, file in files.items()}


def test_classify_names_a_purpose_or_none_with_the_names_that_weighed_most(project):
    found = classified()
    assert labels(found) == {"one.py": "network", "three.py": None, "two.go": "storage"}
    about = found["one.py"]["classification"]
    assert 0 < about["confidence"] <= 1
    assert len(about["identifiers"]) == 5 and set(about["identifiers"]) <= set(re.findall(r"\w+", NETWORK))
    table = run("classify").stdout
    assert re.search(rf"\d+% network +one.py +{about['identifiers'][0]}", table)
    assert "Read 3 files: 1 network, 1 storage, 1 of no class." in table


def test_the_path_and_the_imports_count_and_the_cache_does_not(project):
    plain = "def first(alpha, beta):\n    return second(alpha.value, beta.name, other_items)\n"
    imports = "import sqlite3\nfrom sqlalchemy.orm import Session, Query\nfrom psycopg2 import cursor, sql\n"
    project.write({"a.py": plain, "b.py": imports + plain, "tests/unit/test_a.py": plain})
    found = classified("--no-cache")
    assert [labels(found)[path] for path in ("a.py", "b.py", "tests/unit/test_a.py")] == [None, "storage", "test"]
    assert classified() == classified() == found


def test_only_the_start_of_a_huge_file_is_read(project):
    start = NETWORK * (MAX_BYTES // len(NETWORK) + 1)
    project.write({"a.py": start})
    short = classified("a.py")["a.py"]["classification"]
    project.write({"a.py": start + "select_from(table, column)\n" * 5000})
    assert classified("a.py", "--no-cache")["a.py"]["classification"] == short is not None


def test_a_scan_shows_classes_in_each_format(project):
    project.write({"one.py": NETWORK.replace("request):", "request, a, b, c, d, e, f, g, h, i, j, k, l):")})
    assert labels(by("path", scan()["files"])) == labels(classified())
    for report in "table", "markdown":
        assert re.search(r"one\.py\W+network", run("scan", "--format", report).stdout)
    sarif = json.loads(run("scan", "--format", "sarif").stdout)["runs"][0]
    shown = {each["location"]["uri"]: each["properties"]["classification"]["label"] for each in sarif["artifacts"]}
    assert shown == {"one.py": "network", "two.go": "storage"}
    assert by("ruleId", sarif["results"])["many-parameters"]["properties"]["classification"]["label"] == "network"
    assert set(labels(by("path", scan("--no-classify")["files"])).values()) == {None}


def test_a_scan_classifies_its_twenty_riskiest_files(repo):
    repo.commit("Start", {f"{number}.py": NETWORK * 3 + branchy("f", number % 3) for number in range(23)})
    assert [file["classification"] is not None for file in scan()["files"]] == [True] * 20 + [False] * 3


def test_a_staged_file_is_classified_as_it_is_staged(project):
    project.write({"three.py": NETWORK})
    project.git("add", "three.py")
    project.write({"three.py": "qzx = 1\n"})
    assert labels(by("path", scan("--staged")["files"])) == {"three.py": "network"}


def test_weights_of_the_other_network_serve_a_scan_and_not_classify(project, tmp_path):
    folder = shutil.copytree(files("codedefect.weights") / "hag-sdp", tmp_path / "ours/hag-sdp")
    assert scan("--weights", folder.parent) == scan()
    assert_one_line(run("classify", "--weights", folder.parent), "no HDHGN weights")
    assert_one_line(run("classify", "--weights", folder), "not HDHGN's")
