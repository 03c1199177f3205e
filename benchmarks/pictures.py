"""Make the README's screenshots of the terminal report and the HTML report.

python benchmarks/pictures.py CLONE docs/images
"""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import checkout
from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from codedefect.base.git import git

COLUMNS = 118
_TERMINAL = """<body style="margin:0"><pre style="display:inline-block;margin:0;padding:16px;font:14px/1.3 monospace;
background:{background};color:{foreground}">{code}</pre>"""


def output_of(root: Path, *arguments: str) -> str:
    environment = os.environ | {"FORCE_COLOR": "1", "COLUMNS": str(COLUMNS)}
    return subprocess.check_output(["codedefect", *arguments], cwd=root, env=environment, encoding="utf-8")


def as_terminal(text: str) -> str:
    """Convert text with ANSI colours to HTML that looks like a terminal."""
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    console.print(Text.from_ansi(text), end="")
    return console.export_html(theme=MONOKAI, code_format=_TERMINAL, inline_styles=True)


def main() -> None:
    clone, folder = map(Path, sys.argv[1:])
    with checkout(clone) as root, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_content(as_terminal(output_of(root, "scan", "--top", "4").partition("\n\n\x1b[1mFindings")[0]))
        page.locator("pre").screenshot(path=folder / "table.png")
        git(root, "remote", "add", "origin", f"/{clone.name.rpartition('+')[2]}")  # the page takes its name from that
        output_of(root, "scan", "--format", "html", "--output", str(file := root.with_name("page.html")))
        page.goto(file.as_uri())
        page.wait_for_selector("#map canvas")
        page.screenshot(path=folder / "page.png")


if __name__ == "__main__":
    main()
