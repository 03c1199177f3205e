import pytest
from conftest import branchy, scan

import codedefect


def test_the_records_are_those_that_the_reports_render(repo):
    repo.commit("Start", {f"m{n}.py": branchy(f"f{n}", 20 * n) for n in range(3)})
    result, report = codedefect.scan(repo.path), scan()
    for units, rows in (result.riskiest_files(), report["files"]), (result.riskiest_functions(), report["functions"]):
        ours = [(unit.path, unit.risk, unit.metrics, unit.history, unit.reasons) for unit in units]
        assert ours == [(row["path"], row["risk"], row["metrics"], row["history"], row["reasons"]) for row in rows]
    assert [finding.message for finding in result.findings] == [row["message"] for row in report["findings"]]
    assert [unit.name for unit in result.riskiest_functions(1)] == ["f2"]
    assert [(file.path, file.language, file.units[1].name) for file in result.files][1] == ("m1.py", "Python", "f1")


def test_options_and_errors(repo, capfd):
    repo.commit("Start", {"a.py": branchy("f", 1)})
    assert codedefect.scan("a.py", history=False, classify=False, cache=False).files[0].units[0].history is None
    with pytest.raises(codedefect.RunError, match="No such file"):
        codedefect.scan("nowhere")
    assert capfd.readouterr() == ("", "")
