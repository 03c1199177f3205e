"""One open project answers many questions, about any revision."""

import numpy as np
import pytest
from conftest import branchy

from codedefect.history import reader
from codedefect.pipelines.open_project import open_project
from codedefect.pipelines.per_file import measure_project
from codedefect.pipelines.scan import scan_project
from codedefect.risk import scorer
from codedefect.source.file import source_file
from codedefect.workspace import reader as file_reader
from codedefect.workspace.project import find_project
from codedefect.workspace.revisions import WORK_TREE, commit_revision, index_revision


@pytest.fixture
def opened(repo):
    repo.commit("Start", {"a.py": branchy("f", 1)})
    repo.commit("Fix a crash", {"a.py": branchy("f", 2)})
    return open_project(find_project([repo.path]), jobs=1, use_cache=False)


def function(opened, revision=WORK_TREE):
    (unit,) = scan_project(opened, revision=revision).riskiest_functions()
    return unit


def test_the_work_tree_the_index_and_a_commit_differ_only_in_their_files(repo, opened):
    head = commit_revision(repo.path, opened.head())
    assert function(opened) == function(opened, index_revision(repo.path)) == function(opened, head)
    repo.write({"a.py": branchy("f", 3)})
    repo.git("add", "-A")
    repo.write({"a.py": branchy("f", 4)})
    revisions = commit_revision(repo.path, repo.git("rev-parse", "HEAD~")), head, index_revision(repo.path), WORK_TREE
    assert [function(opened, revision).metrics["cyclomatic"] for revision in revisions] == [2, 3, 4, 5]


def test_history_is_read_once_for_each_commit(repo, opened, monkeypatch):
    heads, read = [], reader.read_history
    monkeypatch.setattr(reader, "read_history", lambda *given: heads.append(given[1]) or read(*given))
    assert function(opened) == function(opened.with_targets(opened.project.whole()))
    repo.commit("Fix another crash", {"a.py": branchy("f", 3)})
    assert function(opened).history["fixes"] == 2
    assert heads == repo.git("rev-list", "--reverse", "-2", "HEAD").split()


def test_results_are_on_the_files_own_lines(opened, monkeypatch):
    def ten_lines_down(entry, raw):
        return source_file(entry, raw)._replace(line_map=np.arange(11, 17))

    for module in scorer, file_reader:
        monkeypatch.setattr(module, "source_file", ten_lines_down)
    unit = function(opened)
    assert (unit.start_line, unit.end_line, unit.blocks[-1][:2]) == (11, 16, (16, 16))
    assert scan_project(opened).files[0].fixed_lines == {14: 1, 15: 1}
    assert measure_project(opened, ["lines"]).files["a.py"].start_lines == [11, 11]
