"""The page in a real browser, opened from a file. `TEST_BROWSER=firefox` uses the system's Firefox.

For Firefox 157 or older, install Playwright 1.63.
"""

import os
import random
import shutil
from itertools import pairwise

import pytest
from conftest import Repo, assert_one_line, branchy, page_data, run, scan
from playwright.sync_api import expect, sync_playwright

from codedefect.reports import html

MARKUP = "<img src=x onerror=document.title=1><script>document.title=1<\\script>#&%20"
CLIENT = """\
# Written by ann@example.org
def fetch(host, port, request):
    connection = open_socket(host, port, timeout=proxy.connect_timeout)
    connection.send(http_headers(request.method, request.url, request.cookies))
    response = connection.recv()  # </script></pre><b>bold</b>
    return redirect(response.headers["Location"]) if response.status == 301 else weights@response.body
"""
SETTINGS = "".join(f"        self.option_{number} = {number}\n" for number in range(1600))
REPOSITORY = f"""\
class Repository:
    def save(self, rows):
{SETTINGS}        return self.driver.write(rows[:10])

    def findOneBy(self, where):
        return self.driver.query(where)
"""
HOT_LINE, LONG_FILE = 1603, "src/store/repository.py"
PASTED = """\
def scale_width(image, factor):
    if image.max_width is None:
        return image
    image.resize(image.max_width * factor)
    return image.crop(0, image.max_width)


def scale_height(image, factor):
    if image.max_height is None:
        return image
    image.resize(image.max_width * factor)
    return image.crop(0, image.max_height)
"""
IS_FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"
VIEWS = "", "files", "functions", "findings", "untested", "owners", "trend", "about"
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if IS_FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which("firefox"))
        else:
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("checkout"))
    repo.git("remote", "add", "origin", "https://user:secret@example.com/team/shop.git")
    files = {f"src/pkg{n % 3}/m{n}.py": branchy(f"f{n}", 2 * n) for n in range(1, 16)}
    files |= {f"tools/t{n}.py": branchy(f"tool{n}", 9) for n in range(45)}
    files |= {LONG_FILE: REPOSITORY, f"net/{MARKUP}.py": CLIENT, "src/place.py": PASTED, "src/doc.py": "x = y()\n"}
    files |= {"CODEOWNERS": "/src/ @shop/core\n", "lcov.info": f"SF:{LONG_FILE}\nDA:3,1\nDA:1603,0\nend_of_record\n"}
    repo.commit("Start", files, author="ann")
    for number in range(6):
        repo.edit(LONG_FILE, f"rows[:{10 + number}]", f"rows[:{11 + number}]")
        repo.commit(f"Fix a lost row {number} <b>", days=40, author="bob")
    repo.head = repo.commit("Handle more", {"src/pkg0/m3.py": branchy("f3", 20)}, author="cy")
    return repo


@pytest.fixture(scope="module")
def written(project, tmp_path_factory):
    """Write the page with some options, once, and return its path."""
    folder = tmp_path_factory.mktemp("pages")

    def write(*options):
        if not (path := folder / f"{''.join(options)}.html").exists():
            coverage = "--coverage", project.path / "lcov.info"
            result = run("scan", project.path, *coverage, "--format", "html", "--output", path, *options)
            assert result.exit_code == 0, result.output
        return path

    return write


@pytest.fixture
def visit(browser):
    """Open a page. It must log no error and ask for no other file."""
    pages, troubles = [], []

    def open_page(path, address="", **options):
        pages.append(page := browser.new_page(**{"viewport": WIDE} | options))
        page.set_default_timeout(10_000)
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
        page.goto(f"{path.as_uri()}#{address}")
        page.wait_for_selector("main > *")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture
def page(visit, written):
    return visit(written())


def tile(page, name):
    return page.locator(f"#map .tile:has(:text-is('{name}'))")


def names(page, card):
    page.wait_for_selector(f"#{card}")
    return page.locator(f"#{card} td:first-child > a").all_text_contents()


def assert_in_view(page, *selectors):
    """Each is painted inside the window, and nothing covers it."""
    for selector in selectors:
        page.wait_for_selector(selector)
        is_seen = """element => {
            const {left, top, height} = element.getClientRects()[0];
            return element.contains(document.elementFromPoint(left + 4, top + Math.min(height / 2, 8)));
        }"""
        assert page.locator(selector).first.evaluate(is_seen), selector


def test_it_opens_with_the_repository_the_places_that_matter_and_a_key(page, project):
    report = scan(project.path)
    assert page.inner_text("h1") == "shop" and project.head[:10] in page.inner_text("header")
    assert_in_view(page, "#start li:nth-child(3)", "#legend", "#map .tile")
    assert page.locator("#start li a").all_text_contents()[:3] == [
        function["name"] for function in report["functions"][:3]
    ]
    assert "chance of a bug fix within 12 months" in page.inner_text("#legend")
    assert "Left out" not in page.inner_text("main")
    assert names(page, "files") == [file["path"].rpartition("/")[2] for file in report["files"][:10]]


def test_the_riskiest_file_has_the_hottest_colour_and_a_tiny_one_the_coldest(visit, written):
    page = visit(written(), "folder=src/")
    assert "step4" in tile(page, "repository.py").get_attribute("class")
    page.focus("#map")
    page.keyboard.press("ArrowRight")
    while "doc.py" not in page.inner_text("#tip"):
        page.keyboard.press("ArrowRight")
    is_coldest = """() => {
        const {offsetLeft: x, offsetTop: y} = document.querySelector(".outline");
        const [red, green, blue] = document.querySelector("canvas").getContext("2d").getImageData(x, y, 1, 1).data;
        const coldest = getComputedStyle(document.querySelector("#legend i")).backgroundColor;
        return coldest === `rgb(${red}, ${green}, ${blue})`;
    }"""
    assert page.evaluate(is_coldest)


def test_a_tiles_area_follows_its_lines(visit, written):
    page = visit(written(), "folder=src/pkg0/")
    large, small = (tile(page, name).bounding_box() for name in ("m15.py", "m6.py"))
    assert large["width"] * large["height"] / (small["width"] * small["height"]) == pytest.approx(62 / 26, rel=0.03)


def test_a_file_shows_its_functions_source_and_past_fixes_at_once(page):
    tile(page, "repository.py").click()
    assert_in_view(page, "#functions li", "#fixes li", "#source .hottest")
    assert page.locator("#functions li a").all_text_contents() == ["Repository.save", "Repository.findOneBy"]
    assert page.inner_text("#fixes h2") == "6 past fixes to this file in 3 years"
    assert page.inner_text("#fixes li").startswith("Fix a lost row 5 <b>")
    assert "bob" in page.inner_text("#authors") and "ann" in page.inner_text("#authors")


def test_every_file_has_its_source_while_there_is_room(written):
    index, listings = page_data(written().read_text())
    assert len(listings) == len(index["files"]["path"]) == 64


def test_a_folder_narrows_the_map_and_the_tables_with_a_way_back_up(page):
    page.click("#map .folder a:has-text('src/')")
    page.click("#folders a:has-text('pkg1/')")
    expected = sorted(f"m{number}.py" for number in range(1, 16, 3))
    expect(page.locator("#map .tile")).to_have_count(5)
    assert sorted(names(page, "files")) == sorted(page.locator("#map .tile").all_text_contents()) == expected
    page.click("#tabs :text('Functions')")
    assert sorted(names(page, "ranking")) == sorted(f"f{number}" for number in range(1, 16, 3))
    page.click("#breadcrumbs :text('src')")
    assert page.inner_text("#ranking h2") == "19 functions"


def test_a_tiles_figures_stand_at_the_pointer_and_on_the_screen(page):
    tile(page, "repository.py").wait_for()
    area = page.locator("#map").bounding_box()
    for x, y in (
        (area["x"] + area["width"] - 8, min(area["y"] + area["height"], 800) - 8),
        (area["x"] + 60, area["y"] + 90),
    ):
        page.mouse.move(x, y)
        tip = page.locator("#tip").bounding_box()
        assert min(tip["x"], tip["y"], 1280 - tip["x"] - tip["width"], 800 - tip["y"] - tip["height"]) >= 0
        assert min(abs(tip["y"] - y), abs(tip["y"] + tip["height"] - y)) < 25
        assert tip["x"] - 25 < x < tip["x"] + tip["width"]
    assert all(words in page.inner_text("#tip") for words in (LONG_FILE, "Rank 1", "6 fixes in 3 years"))


def test_a_search_finds_the_function_by_its_name_or_by_a_pasted_place(page):
    for query in [
        "Repository.findOneBy",
        "repository::findoneby()",
        "store findOneBy",
        "`Repository.findOneBy`",
        "fidnOneBy",
        "Repositry.findOneBy",
        f"{LONG_FILE}:findOneBy",
        f"{LONG_FILE}:1606",
        "repository.py:1606:9: a message",
        "C:\\ci\\src\\store\\repository.py:1605",
        f'File "/srv/{LONG_FILE}", line 1606, in findOneBy',
    ]:
        page.fill("#search", query)
        assert page.inner_text("#match-0 b") == "Repository.findOneBy", query
    page.keyboard.press("Enter")
    assert page.inner_text("#unit").startswith("Repository.findOneBy")
    assert_in_view(page, ".marked[data-line='1606']")


def test_typing_does_not_move_the_page_and_no_match_is_said_in_words(page):
    page.keyboard.press("/")
    page.keyboard.type("tool1")
    assert (page.inner_text("#match-0 b"), page.inner_text("#match-count")) == ("tool1", "11 matches")
    page.keyboard.type("nothing")
    assert page.inner_text("#match-count").startswith("No function, file or folder matches.")
    assert page.evaluate("scrollY") == 0


def test_a_finding_shows_what_the_rule_means_what_to_do_and_the_code(page):
    page.click("#tabs :text('Findings')")
    page.select_option("#rule", "complexity")
    page.click("#findings td a")
    assert_in_view(page, "#finding :text('Why it matters')", "#finding :text('What to do')", "#source .marked")
    assert "def f15(x):" in page.inner_text("#source .marked")


def test_a_likely_bug_shows_its_evidence(page):
    page.click("#suspects li a")
    assert "The original" in page.inner_text("#finding") and "'max_height'" in page.inner_text("#finding")
    assert "resize(image.max_width * factor)" in page.inner_text("#source .marked")


def test_the_address_a_reload_and_back_give_the_same_view(page, visit, written):
    def view(page):
        page.wait_for_selector("#ranking")
        controls = page.input_value("#owner"), page.input_value("#search"), page.inner_text("th [aria-current]")
        return names(page, "ranking"), *controls

    page.click("#tabs :text('Files')")
    first = view(page)
    page.select_option("#owner", "@shop/core")
    page.click("th a:text-is('Lines')")
    page.click("th a:has-text('Lines ▾')")
    page.fill("#search", "m1")
    chosen = view(page)
    assert chosen[0][:3] == ["doc.py", "m1.py", "m2.py"]
    assert chosen[1:] == ("@shop/core", "m1", "Lines ▴")
    assert view(visit(written(), page.url.partition("#")[2])) == chosen
    page.reload()
    assert view(page) == chosen
    page.evaluate("history.go(-3)")
    expect(page.locator("#owner")).to_have_value("")
    assert view(page) == first


def test_back_returns_to_the_same_row_of_a_long_list(visit, written):
    page = visit(written(), "view=files")
    page.click("#more")
    last = page.locator("#ranking tr:last-child td:first-child a")
    name = last.inner_text()
    last.click()
    assert page.inner_text("#unit").startswith(name) and page.evaluate("scrollY") == 0
    page.evaluate("history.back()")
    assert_in_view(page, "#ranking tr:nth-child(64) td a")


def test_a_long_functions_hottest_line_is_in_view_with_a_key(page):
    page.click("#start a:has-text('Repository.save')")
    assert_in_view(page, f".hottest[data-line='{HOT_LINE}']", "#source .key", ".heads")
    assert page.locator(".heads .gutter span").all_text_contents() == ["Line", "Fixes", "Heat", "Test"]
    assert page.locator(".hottest .gutter > span").all_text_contents() == [str(HOT_LINE), "6", "", "✗"]


def test_coverage_owners_and_the_trend_lead_to_the_code(page):
    page.click("#tabs :text('Untested')")
    assert names(page, "ranking") == ["Repository.save"]
    page.click("#tabs :text('Owners')")
    assert names(page, "owners") == ["@shop/core", "(no owner)"]
    page.click("#owners a:has-text('(no owner)')")
    assert page.inner_text("#ranking h2") == "46 files"
    page.click("#tabs :text('Functions')")
    assert page.inner_text("#ranking h2") == "46 functions"
    page.click("#tabs :text('Trend')")
    assert "7 → 21" in page.inner_text("#functions-that-got-worse")
    page.click("#functions-that-got-worse a")
    assert page.inner_text("#unit").startswith("f3")


def test_a_narrow_screen_has_no_tiny_clipped_or_covered_text(visit, written):
    page = visit(written(), viewport=NARROW, has_touch=True)
    faults = """() => [...document.querySelectorAll("body :not(script, .pane *, .excerpt *)")].filter(element => {
        const [style, box] = [getComputedStyle(element), element.getBoundingClientRect()];
        const isFloating = ["fixed", "sticky"].includes(style.position);
        const isClipped = box.right > 391 && !element.closest("#map");
        return box.width && (parseFloat(style.fontSize) < 12 || isFloating || isClipped);
    }).map(element => element.outerHTML.slice(0, 80))"""
    for address in *(f"view={name}" for name in VIEWS), f"file={LONG_FILE}", "file=src/place.py&finding=1":
        page.evaluate("to => new Promise(done => { onhashchange = done; location.hash = to; })", address)
        page.wait_for_selector(".pane" if "file=" in address else "main table, #trend, #terms")
        assert page.evaluate(faults) == [], address
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, address


@pytest.mark.skipif(IS_FIREFOX, reason="Playwright cannot tap in Firefox")
def test_a_finger_reaches_a_files_hottest_line(visit, written):
    page = visit(written(), viewport=NARROW, has_touch=True)
    page.tap("#map .folder a:has-text('src/')")
    tile(page, "repository.py").tap()
    assert_in_view(page, "#source .hottest")
    page.tap("#breadcrumbs :text('src')")
    assert "pkg0/" in names(page, "folders")


def test_top_is_stated_and_every_tile_still_leads_somewhere(visit, written):
    page = visit(written("--top", "5"), "view=functions")
    assert "--top 5" in page.inner_text("#limits") and len(names(page, "ranking")) == 5
    page = visit(written("--top", "5"), "view=files&folder=tools/")
    assert (page.inner_text("#ranking h2"), len(names(page, "ranking"))) == ("45 files", 5)
    page.click("#tabs :text('Overview')")
    tile(page, "t7.py").click()
    assert page.inner_text("#functions li a") == "tool7" and "left out for --top 5" in page.inner_text("#source")


def test_without_history_it_says_so_and_promises_no_past_fixes(visit, written):
    page = visit(written("--no-history"))
    for link, shown in ("h1 a", "#map .tile"), ("#tabs :text('Files')", "#ranking"), ("td a", ".pane"):
        page.click(link)
        page.wait_for_selector(shown)
        assert "--no-history" in page.inner_text("#limits")
        assert "past fix" not in page.inner_text("main").lower() and "Trend" not in page.inner_text("#tabs")


def test_no_source_leaves_out_every_line_of_code(visit, written):
    path = written("--no-source", "--no-trend")
    index, listings = page_data(path.read_text())
    assert (listings, "resize" in str(index)) == ({}, False)
    page = visit(path)
    page.click("#suspects li a")
    assert "--no-source" in page.inner_text("#source")
    page.click("#tabs :text('Trend')")
    assert "--no-trend" in page.inner_text("#trend")
    assert_one_line(run("scan", "--no-source", "--format", "markdown"), "are for --format html")


def test_source_is_left_out_from_the_bottom_of_the_ranking_when_the_page_is_full(visit, repo, monkeypatch):
    noise = random.Random(0)
    rows = [[f"    x = '{noise.randbytes(40).hex()}'\n" for _ in range(100 * (12 - n))] for n in range(12)]
    repo.write({f"m{n}.py": "def f():\n" + "".join(lines) for n, lines in enumerate(rows)})
    monkeypatch.setattr(html, "MAX_BYTES", 520_000)
    assert run("scan", "--format", "html", "--output", "page.html").exit_code == 0
    assert 300_000 < (repo.path / "page.html").stat().st_size < 520_000
    first, *_, last = (file["path"] for file in scan()["files"])
    expect(visit(repo.path / "page.html", f"file={first}").locator(".pane")).to_be_visible()
    assert "left out for size" in visit(repo.path / "page.html", f"file={last}").inner_text("#source")


def test_a_change_opens_with_its_verdict_and_spots(visit, written):
    page = visit(written("--diff", "HEAD~1"))
    assert "chance that a bug fix touches its lines" in page.inner_text(".sentences")
    page.click("#start li a")
    assert page.inner_text("#unit").startswith("f3")
    assert_in_view(page, "#source .marked.written")
    assert "since commit" in page.inner_text("#limits")


def test_the_keyboard_reaches_a_file_through_the_map(page):
    while page.evaluate("document.activeElement.id") != "map":
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#tip").startswith(LONG_FILE)
    page.keyboard.press("Enter")
    assert page.inner_text("#unit").startswith("repository.py")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "shop"
    page.focus("#functions a")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert page.inner_text("#unit").startswith("Repository.findOneBy")
    page.evaluate("history.go(-2)")
    expect(page.locator("#map")).to_be_focused()


def test_a_link_that_is_slightly_wrong_still_leads_there(visit, written):
    assert visit(written(), "folder=src/pkg1").inner_text("#breadcrumbs a:last-child") == "pkg1"
    page = visit(written(), f"file={LONG_FILE}&function=Repository.findOneBy:7&line=9999")
    assert page.inner_text("#unit").startswith("Repository.findOneBy")
    expect(page.locator("#source")).to_contain_text("no line 9999")


def test_users_text_stays_text_and_holds_no_address_or_password(page, written):
    page.fill("#search", "fetch")
    page.keyboard.press("Enter")
    source = page.inner_text(".pane")
    assert "# </script></pre><b>bold</b>" in source and "ann@…" in source and "weights@response.body" in source
    assert page.inner_text("#breadcrumbs a:last-child") == f"{MARKUP}.py"
    assert page.locator("img, main b").count() == 0 and page.title().endswith("shop: where the next bugs will be")
    assert "secret" not in str(page_data(written().read_text()))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_colours_differ_in_lightness_and_not_in_hue_alone(page, scheme):
    page.evaluate("scheme => document.documentElement.style.colorScheme = scheme", scheme)
    colours = page.eval_on_selector_all("#legend i", "all => all.map(each => getComputedStyle(each).backgroundColor)")
    channels = (map(int, colour[4:-1].split(",")) for colour in colours)
    lightness = [0.21 * red + 0.72 * green + 0.07 * blue for red, green, blue in channels]
    assert min((one - other) * (1 if scheme == "light" else -1) for one, other in pairwise(lightness)) > 10


def test_an_empty_scan_and_an_unknown_address_are_explained(visit, written, repo):
    assert run("scan", "--format", "html", "--output", "page.html").exit_code == 0
    page = visit(repo.path / "page.html")
    assert "Scanned 0 files" in page.inner_text("#empty")
    for tab in page.locator("#tabs a").all():
        tab.click()
        assert page.locator("main h2").count()
    assert "This scan has no gone.py" in visit(written(), "file=gone.py").inner_text("main")
