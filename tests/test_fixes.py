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
        "修复登录时的崩溃",
        "解决导出为空的问题",
        "ログインの不具合を修正",
        "로그인 오류 수정",
        "Исправлена ошибка при входе",
        "Fehler beim Speichern behoben",
        "Correction du calcul de la TVA",
        "Corregido el cálculo del total",
        "Résout le problème de connexion",
        "Se corrigió el total",
        "Correção no cálculo do frete",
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
        "Add error correction levels",
        "修正错别字",
        "fix: 修复单元测试",
        "READMEの誤字を修正",
        "버튼 색상 수정",
        "Исправлена опечатка",
        "レビュー指摘修正",
        "バグ報告フォームを追加",
        "添加崩溃上报功能",
        "Fehlerbehandlung verbessert",
        "Tippfehler korrigiert",
        "Fehlerbehandlung hinzugefügt",
        "Corrige une coquille",
        "Corrige la documentación",
        "Corrige os testes",
        "",
    ],
)
def test_other_work(message):
    assert not is_fix(message)


def test_a_teams_pattern_replaces_the_built_in_one():
    ours = fix_matcher(r"^Type: defect$")
    assert ours("Close the stream\n\nType: defect\n")
    assert not ours("Fix crash")
