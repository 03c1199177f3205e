"""The page, in a real browser."""

import shutil
from itertools import combinations

import pytest
from conftest import Repo, branchy, run, scan
from playwright.sync_api import sync_playwright

from codedefect.reports.treemap import HEIGHT, WIDTH, treemap

MARKUP = "<img src=x onerror=document.title=1><script>document.title=1<\\script>"
CLIENT = """\
def fetch(host, port, request):
    connection = open_socket(host, port, timeout=proxy.connect_timeout)
    connection.send(http_headers(request.method, request.url, request.cookies))
    response = connection.recv()  # </script></pre><b>bold</b>
    return redirect(response.headers["Location"]) if response.status == 301 else response.body
"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("project"))
    files = {f"pkg{n % 3}/m{n}.py": branchy(f"f{n}", 2 * n) for n in range(20)}
    repo.commit("Start", files | {f"{MARKUP}.py": CLIENT})
    return repo


@pytest.fixture
def page(browser, project, tmp_path):
    assert run("scan", project.path, "--format", "html", "--output", tmp_path / "report.html").exit_code == 0
    opened, troubles = browser.new_page(offline=True), []
    opened.on("pageerror", troubles.append)
    opened.on("console", troubles.append)
    opened.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
    opened.goto((tmp_path / "report.html").as_uri())
    yield opened
    opened.close()
    assert troubles == []


def column(page, table, number):
    return page.locator(f"#{table} td:nth-child({number})").all_text_contents()


def test_the_tables_hold_the_ranking_and_can_be_sorted_searched_and_extended(page, project):
    paths = [file["path"] for file in scan(project.path)["files"]]
    assert column(page, "files", 2) == paths[:15]
    page.click("#files .more")
    assert column(page, "files", 2) == paths
    page.click("#files th button:text('Lines')")
    assert column(page, "files", 5)[:2] == ["78", "74"]
    page.click("#files th button:text('Lines')")
    assert column(page, "files", 5)[0] == "2"
    page.fill("#search", "PKG1/M19")
    assert (column(page, "files", 2), column(page, "functions", 2)) == (["pkg1/m19.py"], ["f19"])
    assert page.locator("#heat details:visible").count() == 1


def test_a_class_filters_the_map(page):
    page.select_option("#class", "network", timeout=5000)
    assert column(page, "files", 2) == [f"{MARKUP}.py"]
    assert page.locator("#map rect[class^=shade]:not(.out)").count() == 1


def test_the_keyboard_reaches_the_map_and_the_heat(page):
    first = column(page, "files", 2)[0]
    while page.evaluate("document.activeElement.id") != "map":
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#chosen").startswith(f"{first}: risk")
    page.keyboard.press("Enter")
    assert column(page, "files", 2) == [first]
    page.keyboard.press("Enter")
    page.locator("#functions a").nth(1).press("Enter")
    assert page.locator("#quote-1 pre .heat8").first.is_visible()
    assert page.inner_text("#quote-1 p").startswith("Why: ")


def test_markup_in_a_path_or_in_source_stays_text(page):
    assert (page.title(), page.locator("img, pre b").count()) == ("Where the next bugs will be", 0)
    assert "# </script></pre><b>bold</b>" in page.text_content("#heat")
    assert MARKUP in page.text_content("#heat")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_shades_differ_in_lightness_and_not_in_hue_alone(page, scheme):
    page.emulate_media(color_scheme=scheme)
    colours = page.eval_on_selector_all("body, #legend i", "all => all.map(e => getComputedStyle(e).backgroundColor)")
    channels = (map(int, colour[4:-1].split(",")) for colour in colours)
    lightness = [0.21 * red + 0.72 * green + 0.07 * blue for red, green, blue in channels]
    assert lightness == sorted(lightness, reverse=scheme == "light")
    assert min(abs(one - other) for one, other in combinations(lightness[1:], 2)) > 15


def test_an_empty_scan_is_a_page_too(browser, repo):
    page = browser.new_page()
    page.set_content(run("scan", "--format", "html").stdout)
    assert page.inner_text("#files .count") == "0 of 0"


def test_the_map_gives_area_by_lines_even_in_a_huge_folder():
    lines = {f"a/b/{number}.py": 1 + number % 50 for number in range(30_000)}
    boxes = treemap(lines).files
    areas = {path: box.width * box.height for path, box in boxes.items()}
    assert sum(areas.values()) == pytest.approx(WIDTH * HEIGHT, rel=0.01)
    assert areas["a/b/49.py"] == pytest.approx(2 * areas["a/b/24.py"], rel=0.1)
