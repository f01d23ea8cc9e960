"""The report in a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from bench.report.scoreboard import write_scoreboard
from bench.store.run_folder import read_run
from tests.bench.report.synthetic import NASTY, synthetic_run

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open a file on an offline phone; any error or request for something else fails the test."""
    context = browser.new_context(viewport={"width": 390, "height": 800}, offline=True)
    page, problems, requests, opened = context.new_page(), [], [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def go(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield go
    context.close()
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == opened


@pytest.fixture
def page(visit, awkward_report):
    return visit(awkward_report / "report.html")


def test_moving_the_slider_changes_the_image_and_the_answers(page):
    page.locator(".specimens label").first.click()
    first, image = page.locator(".stage .reply:visible").first, page.locator("img.frame")
    upright = image.get_attribute("src")
    expect(first.locator("b")).to_have_text(NASTY[0])
    expect(first).to_have_attribute("data-right", "true")

    page.locator("input[type=range]").press("End")

    expect(page.locator("output[name=shown]")).to_have_text("Angle: 90")
    expect(first.locator("b")).to_have_text(NASTY[1])
    expect(first).to_have_attribute("data-right", "false")
    assert image.get_attribute("src") != upright


def test_the_slider_follows_a_shorter_condition_and_another_regime(page):
    page.locator("input[type=range]").press("End")
    page.locator(".slider label", has_text="posed").click()
    page.locator(".slider label", has_text="<u>#2").click()
    expect(page.locator("output[name=shown]")).to_have_text("posed")
    expect(page.locator(".stage .reply[data-regime='1']:visible")).to_have_count(len(NASTY) - 1)
    expect(page.locator(".stage .reply[data-regime='0']:visible")).to_have_count(0)


def test_a_phone_never_scrolls_sideways(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_names_are_text_in_the_page_and_in_its_figures(page):
    assert page.locator("h1").inner_text() == "<s>$u$ & ite"
    assert page.locator("s, u").count() == 0
    assert set(NASTY) <= set(page.locator("td").all_inner_texts())
    assert set(NASTY) - {"[red]"} <= set(page.locator("svg text").all_text_contents())


def test_dark_mode_reaches_the_figures_but_not_the_printer(page):
    def brightness():
        script = """[getComputedStyle(document.body).backgroundColor,
                     getComputedStyle(document.querySelector('svg text')).fill]"""
        return [int(colour[4:].split(",")[0]) for colour in page.evaluate(script)]

    page.emulate_media(color_scheme="dark")
    paper, ink = brightness()
    assert paper < 60 < 180 < ink
    page.emulate_media(media="print", color_scheme="dark")
    paper, ink = brightness()
    assert ink < 60 < 180 < paper


def test_the_answer_comes_first_and_the_method_last(page):
    headings = page.locator("h2").all_inner_texts()
    assert headings == ["The answer", "The evidence", "See for yourself", "Method"]
    expect(page.locator(".alert").first).to_contain_text("proves nothing")


def test_a_scoreboard_fits_a_phone_and_links_each_report(visit, awkward_report, tmp_path):
    runs = {awkward_report: read_run(awkward_report), tmp_path / "other": synthetic_run()}
    page = visit(write_scoreboard(tmp_path, runs))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    link = page.get_by_role("heading").get_by_role("link", name="<s>$u$ & ite (smoke)")
    assert link.evaluate("a => a.href") == (awkward_report / "report.html").as_uri()
