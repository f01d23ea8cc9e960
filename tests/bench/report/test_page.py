"""The report in a real browser."""

from itertools import pairwise
from pathlib import Path
from urllib.parse import urldefrag, urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect, sync_playwright

from bench.report.index import Index
from bench.report.render.files import write_page
from bench.report.render.page import Page
from bench.report.scoreboard import write_scoreboard
from bench.report.slider import slider
from tests.bench.report.synthetic import NASTY, synthetic_run, with_summary

pytestmark = pytest.mark.slow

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


@pytest.fixture(scope="module")
def visit(browser):
    """Open a file on an offline phone; any error or request for something else is a failure."""
    context = browser.new_context(viewport={"width": 390, "height": 800}, offline=True)
    problems, requests, opened = [], [], []
    context.on("console", lambda message: problems.append(message.text))
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda request: requests.append(request.url))

    def go(path):
        opened.append(path.as_uri())
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield go
    context.close()
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == opened


@pytest.fixture(scope="module")
def page(visit, awkward_report):
    """Shared, so a test sets whatever state it relies on."""
    return visit(awkward_report / "report.html")


def choose(page, *labels):
    for label in labels:
        page.locator(".slider label", has_text=label).click()


def test_moving_the_slider_changes_the_image_and_the_answers(page):
    choose(page, "../<i>", "plain")
    page.locator(".specimens label").first.click()
    page.locator(".ticks button", has_text="clean").click()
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
    choose(page, "../<i>")
    page.locator("input[type=range]").press("End")
    choose(page, "posed", "<u>#2")
    expect(page.locator("output[name=shown]")).to_have_text("posed")
    expect(page.locator(".stage .reply[data-regime='1']:visible")).to_have_count(len(NASTY) - 2)
    expect(page.locator(".stage .reply[data-regime='0']:visible")).to_have_count(0)


def test_choosing_a_condition_changes_the_image_even_from_clean(visit, awkward_report):
    page = visit(awkward_report / "report.html")
    expect(page.locator(".ticks button")).to_have_text(["clean", "30", "90"])
    expect(page.locator(".ticks [aria-pressed=true]")).to_have_text("30")
    page.locator("input[type=range]").press("Home")
    clean = page.locator("img.frame").get_attribute("src")
    choose(page, "posed")
    assert page.locator("img.frame").get_attribute("src") != clean
    expect(page.locator(".ticks button")).to_have_text(["clean", "posed"])


def test_on_a_phone_no_table_is_cut_off_and_every_value_has_its_label(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    cut = "all => all.filter(table => table.scrollWidth > table.clientWidth).length"
    assert page.eval_on_selector_all(".scroll", cut) == 0
    row = page.get_by_role("region", name="Clean accuracy and cost").locator("tr:has(td)").first
    label = row.locator("td").nth(2).evaluate("td => getComputedStyle(td, '::before').content")
    assert label == '"Accuracy (%)"'


def test_the_page_links_every_export_and_no_link_is_dead(page, awkward_report):
    links = page.eval_on_selector_all("a:not([href^='#'])", "all => all.map(a => a.href)")
    files = {Path(url2pathname(urlsplit(link).path)) for link in links}
    assert set(awkward_report.glob("*/*")) < files
    assert all(file.is_file() for file in files)
    lost = "all => all.filter(a => !document.getElementById(a.hash.slice(1))).length"
    assert page.eval_on_selector_all("a[href^='#']", lost) == 0


def test_names_are_text_in_the_page_and_in_its_figures(page):
    assert page.locator("h1").inner_text() == "<s>$u$ & ite (smoke)"
    assert page.locator("s, u").count() == 0
    assert set(NASTY) <= set(page.locator("td").all_inner_texts())
    assert set(NASTY) - {"[red]", "a|b"} <= set(page.locator("svg text").all_text_contents())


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
    page.emulate_media(media="screen", color_scheme="light")


def test_a_scoreboard_fits_a_phone_and_has_links(visit, awkward_report, awkward_run, tmp_path):
    runs = {awkward_report: awkward_run, tmp_path / "other": synthetic_run()}
    page = visit(write_scoreboard(tmp_path, runs))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    link = page.get_by_role("link", name="The report").first
    assert link.evaluate("a => a.href") == (awkward_report / "report.html").as_uri()
    target = page.locator(".answers a").nth(1).evaluate("a => a.href")
    report = visit(awkward_report / "report.html")
    assert urldefrag(target).url == report.url
    expect(report.locator(f"#{urldefrag(target).fragment} h3")).to_contain_text("under posed")


@pytest.fixture(scope="module")
def turntable(visit, tmp_path_factory):
    """A slider whose first condition has one image, and whose second has 18 angles."""
    angles = list(range(0, 360, 20))
    run = synthetic_run(
        conditions={"front": ([1], ["accuracy"]), "azimuth": (angles, ["accuracy"])}
    )
    conditions = [c.updated(own_examples=c.name != "clean") for c in run.summary.conditions]
    block = slider(Index(with_summary(run, conditions=conditions)), run.samples[0])
    return visit(write_page(tmp_path_factory.mktemp("turntable"), Page("page", "Toys", [block])))


def test_the_slider_opens_on_a_condition_with_several_stops(turntable):
    expect(turntable.locator(".ticks button")).to_have_count(18)


def test_on_a_phone_a_tap_under_a_tick_chooses_it_and_no_labels_overlap(turntable):
    ticks = turntable.locator(".ticks").bounding_box()
    for place in range(18):
        x, y = ticks["x"] + place * ticks["width"] / 17, ticks["y"] + 0.7 * ticks["height"]
        turntable.mouse.click(x, y)
        expect(turntable.locator("output[name=shown]")).to_have_text(f"Angle: {20 * place}")
    labels = [label.bounding_box() for label in turntable.locator(".ticks span:visible").all()]
    assert len(labels) > 3
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(labels))
