"""Read lcov, Cobertura, JaCoCo, coverage.py's JSON and Go's profiles. A report's format is told by its content.

XML is searched for its few relevant tags and not parsed, since expat and libxml2 take over three seconds for 50 MB. So
no entity is ever expanded, and no DTD is fetched.
"""

import html
import re
from collections.abc import Callable, Collection, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import orjson

from codedefect.base.arrays import Ints, Mask
from codedefect.base.text import to_utf8
from codedefect.coverage.scanning import Text

_CUT_OFF = "it is cut off"
_XML_ROOT = re.compile(rb"<([A-Za-z][\w:.-]*)")
_XML_SPACES = bytes.maketrans(b"\n\t", b"  ")
_GO_FILE = re.compile(rb"^(?!mode:)(.+:)[\d., ]+\n(?:\1[\d., ]+\n)*+", re.MULTILINE)


class BadReport(Exception):
    """A report cannot be used. The message says why."""


class Entries(NamedTuple):
    """What a report says of the lines of a file. A line can be listed more than once."""

    line: Ints
    is_run: Mask
    block: Ints  # [entries, 3], for Go: a block's first column, last line and end column; otherwise [entries, 0]


class Report(NamedTuple):
    names: Collection[str]  # of its files
    entries_of: Callable[[str], Entries]  # may raise `BadReport`
    roots: Sequence[str] = ()  # folders that the names may be relative to


def read_report(raw: bytes) -> Report:
    """Return the report in `raw`, or raise `BadReport`."""
    if raw.startswith(b"SQLite format"):
        raise BadReport("it is coverage.py's database; write a report with `coverage xml`")
    data = to_utf8(raw).lstrip()
    if data.startswith(b"<"):
        return _xml(data)
    if data.startswith(b"{"):
        return _coverage_py(data)
    if data.startswith(b"mode:"):
        return _go(data)
    if b"\nSF:" in (data := b"\n" + data):
        return _lcov(data)
    raise BadReport(_unknown("it is" if data.strip() else "it is empty, and so"))


def _unknown(subject: str) -> str:
    return f"{subject} not lcov, Cobertura, JaCoCo's XML, coverage.py's JSON or a Go profile"


def _report(names: Sequence[str], bounds: Sequence[int], line: Ints, is_run: Mask, *block: Ints) -> Report:
    """Return a report whose files start at the entries `bounds`. A file can have several sections."""
    sections: dict[str, list[slice]] = {}
    for name, (start, stop) in zip(names, pairwise([*bounds, len(line)]), strict=True):
        sections.setdefault(name, []).append(slice(start, stop))
    columns = line, is_run, np.column_stack(block) if block else _no_blocks(line)

    def entries_of(name: str) -> Entries:
        return Entries(*(np.concatenate([column[part] for part in sections[name]]) for column in columns))

    return Report(sections, entries_of)


def _no_blocks(lines: Ints) -> Ints:
    return np.zeros((len(lines), 0), int)


def _lcov(data: bytes) -> Report:
    files = list(re.finditer(rb"\nSF:(.*)", data))
    if data.count(b"\nend_of_record") < len(files):
        raise BadReport(f"{_CUT_OFF}: a file has no end_of_record")
    text = Text(data)
    lines, commas = text.integers(starts := text.after(b"\nDA:"))
    bounds = starts.searchsorted([file.start() for file in files]).tolist()
    return _report([file[1].decode().strip() for file in files], bounds, lines, text.is_positive(commas + 1))


def _go(data: bytes) -> Report:
    """Read lines such as `example.com/shop/cart.go:14.30,17.2 2 1`: a block, its statements and how often it ran."""
    data = data.rstrip() + b"\n"
    files, text = list(_GO_FILE.finditer(data)), Text(data)
    if not re.fullmatch(rb"mode: \w+|.+:\d+\.\d+,\d+\.\d+ \d+ \d+", data[data.rfind(b"\n", 0, -1) + 1 : -1]):
        raise BadReport(f"{_CUT_OFF} in its last line")
    starts = np.flatnonzero(text.characters == ord("\n")) + 1
    rows = [starts[slice(*starts.searchsorted(file.span()))] + len(file[1]) for file in files]
    positions, numbers = np.concatenate([starts[:0], *rows]), []
    for _ in range(5):
        values, ends = text.integers(positions)
        numbers.append(values)
        positions = ends + 1
    bounds = np.cumsum([0, *map(len, rows)])[:-1].tolist()
    names = [file[1][:-1].decode() for file in files]
    return _report(names, bounds, numbers[0], text.is_positive(positions), *numbers[1:4])


def _coverage_py(data: bytes) -> Report:
    try:
        files = orjson.loads(data)["files"]
        lists = {name: (file["executed_lines"], file["missing_lines"]) for name, file in files.items()}
    except orjson.JSONDecodeError as error:
        raise BadReport(f"{_CUT_OFF}, or is not valid JSON: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise BadReport("it is JSON, but not coverage.py's; have your tool write lcov") from error

    def entries_of(name: str) -> Entries:
        run, missed = lists[name]
        try:
            lines = np.fromiter(chain(run, missed), np.uint32).astype(np.int64)
        except (TypeError, ValueError, OverflowError) as error:
            raise BadReport(f"its lines of {name} are not line numbers") from error
        return Entries(lines, np.arange(len(lines)) < len(run), _no_blocks(lines))

    return Report(lists, entries_of)


def _xml(data: bytes) -> Report:
    data = re.sub(rb"(?s)<!--.*?-->", b"", data).translate(_XML_SPACES).rstrip()
    if b"<!ENTITY" in data:
        raise BadReport("it declares XML entities, which are not read")
    root = found[1] if (found := _XML_ROOT.search(data)) else b""
    if root not in (b"coverage", b"report", b"") or b"<project " in data[:1000]:  # the latter is Clover's
        raise BadReport(_unknown("it is XML, but"))
    if not re.search(rb"</%b *>$|<%b [^<>]*/>$" % (root, root), data[-1000:]):
        raise BadReport(f"{_CUT_OFF}: the XML does not end")
    return _cobertura(data) if root == b"coverage" else _jacoco(data)


def _cobertura(data: bytes) -> Report:
    text = Text(data)
    tags = text.after(b"<line ")
    # A method repeats lines of its class, and istanbul lists its declaration there as if that had not run.
    opened, closed = text.after(b"<methods>"), text.after(b"</methods>")
    tags = tags[opened.searchsorted(tags) == closed.searchsorted(tags)]
    classes = list(re.finditer(rb"<class [^>]*?\bfilename=([\"'])(.*?)\1", data))
    lines, is_run = text.integers(_values(text, tags, b" number="))[0], text.is_positive(_values(text, tags, b" hits="))
    bounds = tags.searchsorted([each.start() for each in classes]).tolist()
    roots = list(map(_unescaped, re.findall(rb"<source>([^<]*)</source>", data)))
    return _report([_unescaped(each[2]) for each in classes], bounds, lines, is_run)._replace(roots=roots)


def _jacoco(data: bytes) -> Report:
    text, package, names, starts = Text(data), "", [], []
    for tag in re.finditer(rb"<(package|sourcefile) +name=([\"'])(.*?)\2", data):
        if tag[1] == b"package":
            package = _unescaped(tag[3])
        else:
            names.append(f"{package}/{_unescaped(tag[3])}".lstrip("/"))
            starts.append(tag.start())
    tags = text.after(b"<line ")
    lines, is_run = text.integers(_values(text, tags, b" nr="))[0], text.is_positive(_values(text, tags, b" ci="))
    return _report(names, tags.searchsorted(starts).tolist(), lines, is_run)


def _values(text: Text, tags: Ints, attribute: bytes) -> Ints:
    """Return where the value of an attribute starts, past its quotation mark, in each of the tags."""
    found = text.after(attribute)
    nearest = found.searchsorted(tags)
    if (np.diff(nearest, append=len(found)) < 1).any():
        raise BadReport(f"a <line> in it has no `{attribute.decode().strip(' =')}`")
    return found[nearest] + 1


def _unescaped(text: bytes) -> str:
    return html.unescape(text.decode()).strip()
