"""The copy that a fix missed, and the name that a paste forgot."""

import json
import re

import numpy as np
import pytest
from conftest import assert_one_line, readable, run, scan
from hypothesis import given
from hypothesis import strategies as st

from codedefect.copies.alike import _stretches
from codedefect.copies.codebase import CodeIndex
from codedefect.reports import FORMATS
from codedefect.source.languages import PYTHON, WITH_GRAMMARS
from codedefect.source.lexer import index_text

RULES = "--select", "unfixed-copy,forgotten-rename"
SEND = """\
def send(channel, packet, timeout):
    header = build_header(packet.kind, packet.size)
    deadline = clock.now() + timeout
    for offset in range(0, packet.size - 1, CHUNK):
        channel.write(header, packet.data[offset : offset + CHUNK])
        metrics.count("chunks", channel.name)
    return channel.flush(deadline)
"""
BUG, FIX = "packet.size - 1, CHUNK", "packet.size, CHUNK"
CHECK = "    if channel.closed:\n        raise ClosedError(channel.name)\n"
SCALE = """\
def scale_width(image, factor):
    if image.max_width is None:
        return image
    image.resize(image.max_width * factor)
    return image.crop(0, image.max_width)
"""
GETTER = "%s get%s(int index) {\n  check(index, size);\n  return data.get%s(index);\n}\n"
PASTED = SCALE.replace("width", "height").replace("max_height *", "max_width *")


def findings(*arguments):
    return scan(*RULES, *arguments)["findings"]


def places(*arguments):
    return [(item["path"], item["start_line"]) for item in findings(*arguments)]


def fixed(repo, copy=SEND, edit=(BUG, FIX), message="Fix the lost last byte", days_ago=100):
    repo.commit("Start", {"tcp.py": SEND, "udp.py": copy})
    repo.edit("tcp.py", *edit)
    commit = repo.commit(message)
    repo.commit("Tidy", days=days_ago)
    return commit


def test_a_missed_copy_is_reported_with_its_fix(repo):
    commit = fixed(repo)
    repo.commit("Explain", {"tcp.py": "# Streams.\n\n" + SEND.replace(BUG, FIX)})
    (finding,) = findings()
    assert finding == {
        "rule": "unfixed-copy",
        "level": "warning",
        "blocks": False,
        "path": "udp.py",
        "function": "send",
        "start_line": 4,
        "end_line": 4,
        "value": 1,
        "message": f"Commit {commit[:7]} fixed these lines at tcp.py:6; this copy still has the old form.",
        "evidence": {
            "path": "tcp.py",
            "line": 6,
            "commit": commit,
            "date": "2017-08-03",
            "subject": "Fix the lost last byte",
            "removed": ["    for offset in range(0, packet.size - 1, CHUNK):"],
            "added": ["    for offset in range(0, packet.size, CHUNK):"],
        },
    }
    assert findings() == findings("--no-cache") == [finding]


@pytest.mark.parametrize(
    ("copy", "line"),
    [
        (re.sub("packet|channel|offset|header", lambda name: f"the_{name[0]}", SEND), 4),
        (SEND.replace("    for", "    # Split it.\n\n    for").replace('"', "'").replace(" - 1", "-1"), 6),
        (SEND.replace("\n", "\r\n").encode("utf-16"), 4),
    ],
    ids=["other names", "other layout", "other encoding"],
)
def test_a_copy_may_differ(repo, copy, line):
    fixed(repo, copy)
    assert places() == [("udp.py", line)]


def test_a_full_scan_follows_past_fixes_only_on_request(repo):
    def rules():
        return [item["rule"] for item in scan()["findings"] if item["evidence"]]

    fixed(repo)
    repo.write({"a.py": SCALE + PASTED})
    assert rules() == ["forgotten-rename"]
    repo.write({".codedefect.toml": "rules.unfixed-copy.full-scan = true\nrules.forgotten-rename.full-scan = false"})
    assert rules() == ["unfixed-copy"]
    repo.write({".codedefect.toml": "select = ['unfixed-copy']"})
    assert rules() == ["unfixed-copy"]
    repo.write({".codedefect.toml": "rules.complexity.full-scan = false"})
    assert_one_line(run("scan"), "only the rules on copied code take `full-scan`")


def test_a_missing_check_is_reported_at_the_line_that_it_would_follow(repo):
    fixed(repo, edit=("    for offset", CHECK + "    for offset"))
    (finding,) = findings()
    assert (finding["start_line"], finding["evidence"]["removed"]) == (3, [])
    assert finding["message"].endswith("added 2 lines at tcp.py:4; this copy lacks that addition.")
    repo.edit("udp.py", "    header =", CHECK + "    header =")
    assert findings() == []


@pytest.mark.parametrize(
    "after",
    [
        {"udp.py": SEND.replace(BUG, FIX)},
        {"udp.py": SEND.replace(BUG, "len(packet), CHUNK")},
        {"tcp.py": SEND},
    ],
    ids=["fixed too", "fixed in another way", "reverted"],
)
def test_a_later_edit_ends_the_finding(repo, after):
    fixed(repo)
    repo.write(after)
    assert findings() == []
    repo.commit("Go on")
    assert findings() == []


def test_only_a_fix_counts_and_only_in_alike_surroundings(repo):
    unlike = f"def pad(packet):\n    log(1)\n    for offset in range(0, {BUG}):\n        yield offset\n"
    repo.commit("Start", {"pad.py": unlike})
    fixed(repo, message="Send whole packets")
    assert findings() == []
    repo.write({".codedefect.toml": "fix-pattern = '^Send'"})
    assert places() == [("udp.py", 4)]


def test_the_original_of_a_bad_paste_is_right_as_it_stands(repo):
    original = SEND.replace('"chunks"', "UDP_CHUNKS")
    repo.commit("Start", {"udp.py": original, "tcp.py": original})
    repo.commit("Fix the wrong counter", {"tcp.py": original.replace("UDP_", "TCP_")})
    assert findings() == []


def test_a_fix_that_needs_a_variable_which_the_copy_lacks_does_not_apply(repo):
    repo.commit("Start", {"tcp.py": SEND.replace("timeout):", "timeout, chunk_size):"), "udp.py": SEND})
    repo.edit("tcp.py", "- 1, CHUNK", "- 1, chunk_size or CHUNK")
    repo.commit("Fix the ignored size")
    repo.commit("Tidy", days=100)
    assert findings() == []


def test_a_loose_copy_is_reported_only_while_the_fix_is_recent(repo):
    loose = (
        SEND.replace("send", "relay")
        .replace("clock.now() + timeout", "None")
        .replace('metrics.count("chunks", ', "log(")
    )
    fixed(repo, loose.replace("channel.flush(deadline)", "packet.id or 0"), days_ago=7)
    assert places() == [("udp.py", 4)]
    repo.commit("Wait", days=1)
    assert findings() == []


@pytest.mark.parametrize("option", [["--staged"], ["--diff", "HEAD"]])
def test_a_change_to_one_of_three_copies(repo, option):
    repo.commit("Start", {"tcp.py": SEND, "udp.py": SEND, "net/unix.py": SEND, "tests/test_send.py": SEND})
    repo.edit("tcp.py", BUG, FIX)
    repo.git("add", "-A")
    assert places(*option) == [("net/unix.py", 4), ("udp.py", 4)]
    assert findings(*option)[0]["message"].startswith("You changed 1 of 3 copies of these lines, at tcp.py:4;")
    repo.edit("udp.py", BUG, FIX)
    repo.git("add", "-A")
    assert places(*option) == places(*option, "tcp.py") == [("net/unix.py", 4)]
    assert findings(*option)[0]["message"].startswith("You changed 2 of 3")
    repo.git("rm", "-q", "net/unix.py")
    assert findings(*option) == []


def test_the_hook_advises_and_blocks_only_if_the_config_says_so(repo):
    repo.commit("Start", {"tcp.py": SEND, "udp.py": SEND})
    repo.edit("tcp.py", BUG, FIX)
    repo.git("add", "-A")
    advised = run("hook", "--gate")
    assert (advised.exit_code, "udp.py:4" in advised.stdout) == (0, True)
    repo.write({".codedefect.toml": "rules.unfixed-copy.blocks = true"})
    repo.git("add", "-A")
    assert run("hook", "--gate").exit_code == 1


def test_a_forgotten_rename_names_its_original_and_the_likely_word(repo):
    repo.write({"a.py": f"{SCALE}\n\n{PASTED}"})
    (finding,) = findings()
    assert (finding["function"], finding["start_line"], finding["end_line"]) == ("scale_height", 11, 11)
    assert finding["evidence"] == {"path": "a.py", "line": 4, "found": "max_width", "suggested": "max_height"}


TAGS = """\
    def get_tags(self):
        if self.tags is None:
            reply = self.session.get(self.address, "tags")
            for tag in reply.json():
                self.tags.append(tag.name)

        return self.tags

"""


def test_a_slip_in_the_last_line_of_a_paste_that_many_classes_share(repo):
    drivers = {f"driver{number}.py": f"class Driver{number}:\n{TAGS}" for number in range(5)}
    closing = "    def close(self):\n        self.session.close()\n"
    repo.commit("Start", drivers | {"git.py": f"class Git:\n    tags = None\n{TAGS}{closing}"})
    pasted = TAGS.replace("tag", "release").replace("return self.releases", "return self.tags")
    # With an edit above it, the diff takes the original's last line for the new one.
    repo.write({"git.py": f"class Git:\n    releases = None\n    tags = None\n{TAGS}{pasted}{closing}"})
    (finding,) = findings("--diff", "HEAD")
    assert finding["start_line"] == 18
    assert finding["evidence"] == {"path": "git.py", "line": 10, "found": "tags", "suggested": "releases"}


def test_a_message_that_quotes_the_originals_name(repo):
    setter = """
        void setNAME(long delayNAME) {
            require(delayNAME > 0, "delay%s must be positive");
            this.wait = delayNAME;
        }"""
    methods = (setter.replace("NAME", name) % "Read" for name in ("Read", "Write"))
    repo.write({"A.java": f"class A {{{''.join(methods)}}}\n"})
    (finding,) = findings()
    assert (finding["start_line"], finding["evidence"]["suggested"]) == (7, "delayWrite")


def test_a_block_that_was_pasted_within_a_function(repo):
    block = "    if movie.%s:\n        person = Person()\n        person.name = movie.%s.strip()\n"
    block += "        add(person, Role.%s)\n"
    repo.write({"a.py": "def read(movie):\n" + block % (("Director",) * 3) + block % ("Writer", "Director", "Writer")})
    assert places() == [("a.py", 8)]


@pytest.mark.parametrize(
    "files",
    [
        {"A.java": f"class A {{\n{GETTER % ('int', 'Int', 'Int')}{GETTER % ('long', 'Long', 'Long')}}}\n"},
        {"a.py": "\n\n".join([SCALE, PASTED, PASTED.replace("height", "depth")])},
    ],
    ids=["a type in the signature", "kept by every copy"],
)
def test_names_that_are_kept_on_purpose(repo, files):
    repo.write(files)
    assert findings() == []


def test_a_change_is_blamed_only_for_the_lines_that_it_wrote(repo):
    repo.commit("Start", {"width.py": SCALE})
    repo.write({"height.py": PASTED})
    repo.git("add", "-A")
    assert places("--staged") == [("height.py", 4)]
    repo.commit("Add heights")
    repo.edit("height.py", "return image\n", "return None\n")
    assert scan("--select", "forgotten-rename", "--diff", "HEAD")["findings"] == []
    assert places() == [("height.py", 4)]


SHAPES = {  # a function, an `if` and a statement
    "py": ("def {}(image, factor):\n{}", "    if {}:\n        return image\n", "    {}\n"),
    "rb": ("def {}(image, factor)\n{}end\n", "  if {}\n    return image\n  end\n", "  {}\n"),
    "go": ("func {}(image Image, factor int) {{\n{}}}\n", "  if {} {{\n    return\n  }}\n", "  {}\n"),
    "rs": ("fn {}(image: Image, factor: u8) {{\n{}}}\n", "  if {} {{\n    return;\n  }}\n", "  {};\n"),
    **{
        suffix: (header + " {{\n{}}}\n", "  if ({}) {{\n    return;\n  }}\n", "  {};\n")
        for suffixes, header in {
            "c cpp java cs": "void {}(Image image, int factor)",
            "js ts tsx": "function {}(image, factor)",
            "php": "function {}($image, $factor)",
            "kt": "fun {}(image: Image, factor: Int)",
            "swift": "func {}(image: Image, factor: Int)",
            "scala": "def {}(image: Image, factor: Int) =",
        }.items()
        for suffix in suffixes.split()
    },
}


@pytest.mark.parametrize("suffix", [language.suffixes[0][1:] for language in WITH_GRAMMARS])
def test_both_rules_in_every_parsed_language(repo, suffix):
    function, condition, statement = SHAPES[suffix]

    def source(word, used, limit=0):
        steps = [
            f"resize(image.max{used} * factor)",
            f"crop({limit}, image.max{word})",
            "notify(RESIZED, listeners, now())",
        ]
        text = function.format(
            f"scale{word}", condition.format(f"image.max{word} < 1") + "".join(map(statement.format, steps))
        )
        start, end = {"php": ("<?php\n", ""), "java": ("class A {\n", "}\n"), "cs": ("class A {\n", "}\n")}.get(
            suffix, ("", "")
        )
        return start + text + end

    repo.commit("Start", {f"a.{suffix}": source("Width", "Width"), f"b.{suffix}": source("Height", "Width")})
    repo.commit("Fix the wrong margin", {f"a.{suffix}": source("Width", "Width", "factor - 1")})
    assert sorted((item["rule"], item["path"]) for item in findings()) == [
        ("forgotten-rename", f"b.{suffix}"),
        ("unfixed-copy", f"b.{suffix}"),
    ]


def test_ignore_comments_and_the_baseline_silence_them(repo):
    fixed(repo)
    repo.commit("Add scaling", {"width.py": SCALE, "height.py": PASTED})
    repo.edit("udp.py", "def send", "# codedefect: ignore[unfixed-copy]\ndef send")
    assert run("baseline", "height.py").exit_code == 0  # the original lies outside this path
    report = scan(*RULES)
    assert (report["findings"], report["hidden_findings"]) == ([], {"ignored by a comment": 1, "in the baseline": 1})
    repo.commit("Accept")
    repo.edit("height.py", "max_width * factor", "max_width*factor")
    repo.edit("tcp.py", "clock.now()", "clock.steady()")
    assert findings("--diff", "HEAD") == []


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("is_change", [False, True])
def test_every_format_shows_the_evidence_as_text(repo, name, is_change):
    hostile = SEND.replace("CHUNK):", "CHUNK):  # ``` <script>\x1b[2J")
    repo.commit("Start", {"tcp.py": hostile, "udp.py": hostile})
    repo.edit("tcp.py", BUG, FIX)
    if not is_change:
        repo.commit("Fix <b>\x1b[2J")
    report = readable(run("scan", *RULES, "--format", name, *["--diff", "HEAD"] * is_change).stdout)
    assert "tcp.py:4" in report and "udp.py" in report and "\x1b" not in report
    if name in ("table", "markdown"):
        assert report.index("Likely bugs in copied code") < report.index("+ for offset in range(0, packet.size, CHUNK)")
    if name == "markdown":
        assert "````diff" in report and "<b>" not in report
    if name == "html":
        assert "``` <script>\\\\x1b" in report and "for offset in range(0, packet.size, CHUNK)" in report
    if name == "sarif":
        (result,) = (x for x in json.loads(report)["runs"][0]["results"] if x["ruleId"] == "unfixed-copy")
        assert result["relatedLocations"][0]["physicalLocation"]["region"] == {"startLine": 4}


def test_a_fixs_subject_mentions_nobody_in_markdown(repo):
    fixed(repo, message="Fix #12, thanks to @someone")
    report = run("scan", *RULES, "--format", "markdown").stdout
    assert r"Fix \#&NoBreak;12, thanks to \@&NoBreak;someone" in report


def test_the_baseline_accepts_each_finding_by_itself_even_before_the_commit(repo):
    repo.commit("Start", {"tcp.py": SEND, "udp.py": SEND, ".codedefect.toml": "rules.unfixed-copy.blocks = true"})
    repo.edit("tcp.py", BUG, FIX)
    assert run("baseline", "udp.py").exit_code == 0
    repo.git("add", "-A")
    assert run("hook", "--gate").exit_code == 0
    repo.commit("Fix the lost last byte")
    repo.edit("tcp.py", "flush(deadline)", "flush(deadline or None)")
    assert places("--diff", "HEAD") == [("udp.py", 7)]
    repo.commit("Fix a hang", days=1)
    assert places() == [("udp.py", 7)]


def test_a_renamed_variable_is_no_fix(repo):
    repo.commit("Start", {"tcp.py": SEND, "udp.py": SEND})
    repo.edit("tcp.py", "offset", "position")
    assert findings("--diff", "HEAD") == []


def test_copies_that_were_fixed_in_different_ways_do_not_accuse_each_other(repo):
    fixed(repo, days_ago=0)
    repo.edit("udp.py", "    for offset", CHECK + "    for offset")
    repo.commit("Fix it for datagrams", days=1)
    assert findings() == []


def test_an_old_fix_beside_the_copy_does_not_hide_it(repo):
    repo.commit("Start", {"tcp.py": SEND, "udp.py": SEND.replace("+ timeout", "- timeout")})
    repo.commit("Fix the deadline of datagrams", {"udp.py": SEND})
    repo.edit("tcp.py", BUG, FIX)
    repo.commit("Fix the lost last byte", days=31)
    assert places() == [("udp.py", 4)]


def test_a_fix_that_only_removes_a_name_applies_to_a_copy_with_other_names(repo):
    text = SEND.replace("packet.size)", "packet.size, O_APPEND)").replace("CHUNK])", "CHUNK], O_APPEND)")
    repo.commit("Start", {"tcp.py": text, "udp.py": text.replace("O_APPEND", "UDP_APPEND")})
    repo.edit("tcp.py", "CHUNK], O_APPEND)", "CHUNK])")
    assert places("--diff", "HEAD") == [("udp.py", 5)]


WRAPPED = SEND.replace("(channel, packet, timeout)", "(\n    channel,\n    packet,\n    timeout: int,\n)")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SEND, SEND.replace("timeout):", "timeout: float) -> int:")),
        (WRAPPED, WRAPPED.replace("timeout: int", "timeout: float | None")),
        (SEND, SEND.replace("deadline =", "deadline: float | None =")),
    ],
    ids=["type hints", "a wrapped signature", "a variable's type"],
)
def test_an_edit_to_a_signature_or_a_type_alone_is_not_expected_of_copies(repo, before, after):
    repo.commit("Start", {"tcp.py": before, "udp.py": before})
    repo.write({"tcp.py": after})
    assert findings("--diff", "HEAD") == []


def test_the_line_below_a_wrapped_signature_is_no_part_of_it(repo):
    repo.commit("Start", {"tcp.py": WRAPPED, "udp.py": WRAPPED})
    repo.edit("tcp.py", "packet.kind, packet.size", "packet.kind, packet.size + 1")
    assert places("--diff", "HEAD") == [("udp.py", 6)]


def test_a_value_that_is_only_kept_for_later_lines_is_not_expected_of_copies(repo):
    repo.commit("Start", {"tcp.py": SEND, "udp.py": SEND.replace("flush(deadline)", "close()")})
    repo.edit("tcp.py", "channel.write", "sent = channel.write")
    repo.edit("tcp.py", "channel.flush(deadline)", "sent")
    assert findings("--diff", "HEAD") == []


def test_two_findings_in_one_function_have_their_own_fingerprints(repo):
    fixed(repo, days_ago=0)
    repo.edit("tcp.py", "clock.now()", "clock.now().seconds")
    repo.commit("Fix a wrong unit", days=1)
    report = json.loads(run("scan", *RULES, "--format", "gitlab").stdout)
    assert len({item["fingerprint"] for item in report}) == 2


def test_findings_on_history_have_evidence_too(repo):
    for number in range(6):
        commit = repo.commit(
            f"Fix limit {number}", {"a.py": f"def f():\n    return {number}\n", "b.py": f"n = {number}\n"}
        )
    repo.edit("a.py", "5", "6")
    evidence = {item["rule"]: item["evidence"] for item in scan("--diff", "HEAD")["findings"]}
    assert evidence["missing-partner"] == {"path": "b.py", "line": 1}
    assert (evidence["refixed-lines"]["commit"], evidence["refixed-lines"]["subject"]) == (commit, "Fix limit 5")


def test_boilerplate_gives_pairs_in_proportion_to_its_lines():
    def compared_lines(copies):
        files = [index_text(PYTHON, SCALE.replace("width", f"side{number}").encode()) for number in range(copies)]
        starts, stops, _ = _stretches(CodeIndex(files), None)
        return (stops - starts).sum()

    assert 0 < compared_lines(4000) < 11 * compared_lines(400)


@given(st.sampled_from(WITH_GRAMMARS), st.lists(st.text("ab1 \n\"'`/*#\\(é", max_size=30), min_size=1, max_size=3))
def test_any_text_is_indexed_at_lines_that_it_has(language, parts):
    lines, operands = index_text(language, *(part.encode() for part in parts))
    assert np.all(np.diff(lines["number"].astype(int)) > 0)
    assert lines["number"].max(initial=0) <= "\n".join(parts).count("\n") + 1
    assert lines["operands"].sum() == len(operands)
