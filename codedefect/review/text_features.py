"""Count the calls, comparisons and other constructs on single lines, with patterns that suit most languages."""

import re
from collections.abc import Sequence

import numpy as np

from codedefect.base.arrays import Floats

_PATTERNS = {
    "line_calls": rb"\w[!?]?\(",
    "members": rb"\.[A-Za-z_]|->|::",
    "comparisons": rb"[=!<>]=+| [<>] ",
    "conjunctions": rb"&&|\|\|| and | or ",
    "negations": rb"\bnot |![\w(]",
    "arithmetic": rb" [-+*/%&|^]=? | << | >> |\+\+",
    "subscripts": rb"[\w)\]]\[",
    "assignments": rb"(?<![=!<>])=(?![=>])",
    "commas": rb",",
    "nulls": rb"\b(?:null|NULL|None|nil|nullptr|undefined)\b",
    "booleans": rb"\b(?:[Tt]rue|[Ff]alse|TRUE|FALSE)\b",
    "digits": rb"\b\d",
    "line_strings": rb'""',
    "constants": rb"\b[A-Z][A-Z_\d]{2,}\b",
    "type_names": rb"\b[A-Z][a-z]",
    "messages": rb"[Ll]og|LOG|[Pp]rint|[Ww]arn|[Dd]ebug|[Tt]race",
    "errors": rb"[Ee]rr|Exception|[Aa]ssert",
    "concurrency": rb"\block|Lock|[Aa]sync|await|[Tt]hread|[Mm]utex|synchronized|[Aa]tomic",
    "resources": rb"[Cc]lose|free|alloc|[Oo]pen|[Rr]elease|[Dd]ispose",
    "sizes": rb"[Ll]en|[Ss]ize|[Cc]ount|[Ii]ndex|[Oo]ffset",
    "own_members": rb"\b(?:self|this)\b",
    "lambdas": rb"=>|\blambda\b| -> ",
    "annotation": rb"^(?:@|#\[|\[[A-Z])",
    "directive": rb"^# *[a-z]",
    "is_public": rb"^(?:public|export|pub)\b",
    "is_private": rb"^(?:private|static|protected|internal)\b|^def _",
    "opens": rb"[{(\[:]$",
    "is_item": rb",$",
    "closes": rb"^[})\]]",
}
TEXT_FEATURES = ("length", "code_length", "indent", *_PATTERNS)
_STRING = re.compile(rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`""")
_MAX_LENGTH = 400


def text_features(lines: Sequence[bytes]) -> Floats:
    """Return log(1 + x) of each of `TEXT_FEATURES`, with a row for each line."""
    stripped = [line.strip()[:_MAX_LENGTH] for line in lines]
    code = _STRING.sub(b'""', b"\n".join(stripped))
    lengths = np.array(list(map(len, code.split(b"\n"))))
    ends = (lengths + 1).cumsum()
    columns = [
        np.array(list(map(len, stripped))),
        lengths,
        np.array([len(line[: len(line) - len(line.lstrip())].expandtabs(4)) for line in lines]),
    ]
    for pattern in _PATTERNS.values():
        starts = [match.start() for match in re.finditer(pattern, code, re.MULTILINE)]
        columns.append(np.bincount(ends.searchsorted(starts, "right"), minlength=len(lines)))
    return np.log1p(np.array(columns, np.float32).T)
