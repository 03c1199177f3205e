"""Measure the HTML page in Chromium: its size, how soon it opens, and how fast a search and a zoom answer.

python benchmarks/page.py CLONES/helm+helm CLONES/apache+hadoop ...

An answer is timed from the event to the frame that shows it. After a zoom, that is the frame with the map.
"""

import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import checkout, cold, seconds
from playwright.sync_api import Page, sync_playwright

from codedefect.reports.markdown import table

_ROUNDS = 5
_QUERIES = "e", "get", "config", "read file", "main.go:120", "nothing at all"
_PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
_WATCH_OPENING = f"""new MutationObserver(async (_, watcher) => {{
    if (!document.querySelector("#map canvas")) return;
    watcher.disconnect();
    {_PAINTED}
    window.openedAt = performance.now();
}}).observe(document, {{childList: true, subtree: true}})"""
_TYPE = """const input = document.querySelector("#search");
    input.value = target;
    input.dispatchEvent(new Event("input"));"""
_CLICK = "document.querySelector(target).click();"
_OPEN = _CLICK + 'while (!document.querySelector(".pane")) await new Promise(requestAnimationFrame);'


def milliseconds(page: Page, action: str, target: str) -> float:
    timed = f"const start = performance.now(); {action} {_PAINTED} return performance.now() - start;"
    page.wait_for_timeout(100)
    return float(page.evaluate(f"async target => {{ {timed} }}", target))


def one_visit(page: Page, file: Path) -> dict[str, float]:
    page.add_init_script(_WATCH_OPENING)
    page.goto(file.as_uri())
    page.wait_for_function("() => window.openedAt")
    return {
        "Opening": page.evaluate("() => window.openedAt"),
        "Entering the search box": milliseconds(page, "document.querySelector(target).focus();", "#search"),
        f"Search, the slowest of {len(_QUERIES)}": max(milliseconds(page, _TYPE, query) for query in _QUERIES),
        "Zoom into the largest folder": milliseconds(page, _CLICK, "#map .folder a"),
        "Zoom out to the root": milliseconds(page, _CLICK, "#breadcrumbs a"),
        "Opening the riskiest file": milliseconds(page, _OPEN, "#files td a"),
        "Listing all functions": milliseconds(page, _CLICK, "#tabs a[href*=functions]"),
    }


def figures(file: Path) -> Iterator[tuple[str, str]]:
    yield "Size", f"{file.stat().st_size / 1e6:.2f} MB"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        visits = []
        for _ in range(_ROUNDS):
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                visits.append(one_visit(page, file))
        page = browser.new_page()
        page.goto(file.as_uri())
        yield "Lines of code", page.inner_text(".figures div:has-text('lines in') dd")
        page.click("#tabs a[href*=functions]")
        yield "Functions", page.inner_text("#ranking h2").split()[0]
        chunks = page.locator("script[data-files]").evaluate_all("all => all.map(each => each.dataset.files)")
        yield "Files with source", f"{len(' '.join(chunks).split()):,}"
    for title in visits[0]:
        yield title, f"{statistics.median(visit[title] for visit in visits):,.0f} ms"


def main() -> None:
    clones, columns = list(map(Path, sys.argv[1:])), []
    for clone in clones:
        with checkout(clone) as root:
            command = ["codedefect", "scan", "--format", "html", "--output", str(file := root.with_name("page.html"))]
            writing = {"Writing it, cold": cold(root, command), "Writing it again": seconds(root, command)}
            columns.append(dict(figures(file)) | {title: f"{value:.1f} s" for title, value in writing.items()})
    names = (clone.name.rpartition("+")[2] for clone in clones)
    print(table(("", *names), [(title, *(each[title] for each in columns)) for title in columns[0]]))


if __name__ == "__main__":
    main()
