import pytest

from codedefect.history.fixes import fix_matcher, is_fix


@pytest.mark.parametrize(
    "message",
    [
        "Fix crash on empty input",
        "fix(parser): handle a trailing comma",
        "BUG: wrong dtype after concat",
        "Fixes #5063: generate distinct names",
        "Avoid NullPointerException in the pool",
        "Release the lock on failure, which fixes a hang",
        "fix: update the cursor to the next row",
        "Don't crash when the socket closes",
        "Close the stream on timeout\n\nThis fixes a hang in the reader.",
    ],
)
def test_bug_fixes(message):
    assert is_fix(message)


@pytest.mark.parametrize(
    "message",
    [
        "Fix typo in parser",
        "docs: fix the example",
        "Fix failing tests",
        "Fix the build on Windows",
        "fix lint",
        "test: cover the crash on empty input",
        "Add a prefix option",
        "fix(deps): update module example.com/yaml to v3",
        "fix: upgrade the parser to 2.1",
        "REL: 5.9.0\n\n## Bug fixes\n- Fix a crash on empty input",
        "v2.0.1\n\nFixes a crash.",
        "Add retries\n\nFixes #12",
        "Speed up the lexer (#7)\n\n* try a table\n\n* fix off-by-one",
        'Revert "Fix crash on empty input"',
        "",
    ],
)
def test_other_work(message):
    assert not is_fix(message)


def test_a_teams_pattern_replaces_the_built_in_one():
    ours = fix_matcher(r"^Type: defect$")
    assert ours("Close the stream\n\nType: defect\n")
    assert not ours("Fix crash")
