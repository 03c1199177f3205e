"""The words with which commit subjects in languages other than English name a bug fix, or rule one out.

They are Chinese, Japanese, Korean, Russian, German, French, Spanish and Portuguese. Subjects come in lower case.
"""

# ruff: noqa: RUF001
import re
from functools import cache

# German, French, Spanish and Portuguese. A word that English has too needs the word after it.
_FIX_IN_LATIN_SCRIPT = (
    r"beh(?:oben|eb(?:e|t|en|ung))|\w*fehler(?:beheb\w+|korrektur\w*|haft\w*)?|korrigier\w+|korrektur\w*|reparier\w+"
    r"|gefix+e?t|abst[uü]e?rz\w*",
    r"corrig(?:[eé]e?s?|er|eons)|correcti(?:fs?|ons? (?:d[eu]s?|d(?=\W)|sur|pour|erreur|anomalie))|bogues?|plantages?"
    r"|r[eé]par(?:[eé]e?r?|ation)|r[eé]so(?:lution d[eu]s?|u[dt]r?e?(?: les?| un)?) (?:probl|l\Werreur|bug)\w*",
    r"correg(?:ir|id[oa]s?|[ií])|corrigi(?:endo|[oó]|eron)|corrij[oa]|correcci[oó]n(?:es)?|arregl\w+|solucion(?:a|ar|ad[oa]s?|o)"
    r"|fallos?|solución (?:de|del|al?)",
    r"corrig(?:ir|id[oa]s?|indo|i|iu)|corre[cç]{1,2}(?:[aã]o|[oõ]es)|consert\w+|falhas?"
    r"|travamento|resolv\w+ (?:o )?(?:erro|problema)",
)
_OTHER_WORK_IN_LATIN_SCRIPT = (
    r"(?:tipp|schreib|rechtschreib|grammatik)fehler\w*|rechtschreibung|doku\w*|kommentare?n?|formatierung|einrückung"
    r"|übersetzung\w*|hinzugefügt|ergänzt|^tests? (?:korrigiert|repariert|gefix+e?t)",
    r"coquilles?|fautes?|orthographe|commentaires?|traductions?|mise en forme|(?:des?|du|les?) tests?|^ajout\w*",
    r"erratas?|ortogr[aá]f\w+|tipogr[aá]f\w+|documentaci[oó]n|comentarios?|traducci[oó]n(?:es)?|pruebas?"
    r"|(?:los|el) tests?|^(?:añad|agreg)\w+",
    r"digita[cç][aã]o|documenta[cç][aã]o|comentários?|tradu[cç](?:[aã]o|[oõ]es)|formata[cç][aã]o|testes?|^adicion\w+",
)
# Chinese, Japanese, Korean and Russian. The first three put no space between words, and mix in English ones.
_FIX_IN_OTHER_SCRIPTS = (
    r"修[复復正补補]|纠正|糾正|崩[溃潰]|闪退|閃退|死[锁鎖]|泄[漏露]|洩漏|空指[针針]|(?:解[决決]|修改|[处處]理).*(?:[问問][题題]|[错錯]|[异異]常)",
    r"バグ|不具合|クラッシュ|直し|直す|(?:エラー|問題|例外).*(?:解消|解決|回避|対応|対処)",
    r"버그|고침|고쳤|픽스|크래시|(?:오류|에러|문제|이슈|현상|예외).*(?:수정|해결|방지)",
    r"исправ|поправ[ик]|почин|фикс(?!ир|ац|тур)|\bбаг(?!аж)|устран|падени|падает|утечк",
    r"(?<![a-z])(?:bugs?|fix(?:e[sd])?)(?=[\u3040-\ud7af])|(?<=[\u3040-\ud7af])(?:bugs?|fix)(?![a-z])",
)
_OTHER_WORK_IN_OTHER_SCRIPTS = (
    r"[错錯][别別]字|拼[写寫]|文[档檔]|注[释釋]|註[釋解]|[单單]元?[测測]|[测測][试試]|代[码碼](?:格式|[风風]格)|翻[译譯]|readme|typo"
    r"|^(?:添加|新增|增加)(?!.*修[复復])",
    r"誤字|誤記|脱字|タイポ|スペル|ドキュメント|コメントの?を?(?:修正|直)|テスト|インデント|翻訳"
    r"|文言|デザイン|レビュー|指摘|リファクタ|[をの]追加$",
    r"오타|맞춤법|문서|주석|테스트|번역",
    r"опечат|орфограф|документаци|комментари[йия]в? в код|\bтест|форматирован|перевод|^добав",
)


@cache
def _pattern(in_latin_script: tuple[str, ...], in_other_scripts: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join([rf"\b(?:{'|'.join(in_latin_script)})\b", *in_other_scripts]))


def says_fix_in_other_language(subject: str) -> bool:
    return bool(_pattern(_FIX_IN_LATIN_SCRIPT, () if subject.isascii() else _FIX_IN_OTHER_SCRIPTS).search(subject))


def says_other_work(subject: str) -> bool:
    """Return whether the subject is about typos, docs, tests, style or translations, or starts with "add"."""
    other_scripts = () if subject.isascii() else _OTHER_WORK_IN_OTHER_SCRIPTS
    return bool(_pattern(_OTHER_WORK_IN_LATIN_SCRIPT, other_scripts).search(subject))
