"""The report in a real browser."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect, sync_playwright

from bench.report.build import write_report
from bench.report.scoreboard import write_scoreboard
from bench.store.run_folder import read_run
from tests.bench.report.synthetic import (
    NASTY,
    answer,
    synthetic_run,
    verdict,
    with_claims,
    with_summary,
)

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
    assert set(page.eval_on_selector_all(".scroll", "all => all.map(s => s.scrollWidth)")) == {358}
    row = page.get_by_role("region", name="Clean accuracy and cost").locator("tr:has(td)").first
    label = row.locator("td").nth(2).evaluate("td => getComputedStyle(td, '::before').content")
    assert label == '"Accuracy (%)"'
    forest = page.locator("#comparisons .panels svg").first
    assert 8 * forest.evaluate("svg => svg.getScreenCTM().a") >= 11  # its text, in pixels


def test_the_page_links_every_export_and_no_link_is_dead(page, awkward_report):
    links = page.eval_on_selector_all("a:not([href^='#'])", "all => all.map(a => a.href)")
    files = {Path(url2pathname(urlsplit(link).path)) for link in links}
    assert set(awkward_report.glob("*/*")) < files
    assert all(file.is_file() for file in files)


def test_three_answers_fit_the_first_screen_of_a_laptop_and_of_a_phone(visit, tmp_path):
    says = "Capsules cope better with turns that training never showed."
    sentence = (
        "No. On digits with swapped tiles the swap AUROC of the CapsNet is 0.041 below that of "
        "the globally pooled CNN (−0.065 to −0.018), over 40 seeds."
    )
    verdicts = [verdict("untested", id=name, claim=name, says=says) for name in "abcdefg"]
    answers = [
        answer(v, sentence=sentence, caveats=["This is only the small data."]) for v in verdicts
    ]
    run = with_claims(verdicts, answers, failed=["capsnet", "cnn"])  # so no figure is drawn
    about = "Do capsules cope better than pooled CNNs with rotation, shifts and misplaced parts?"
    page = visit(write_report(tmp_path, with_summary(run, about=about, failures=[])))
    for width, height in [(1366, 768), (390, 664)]:
        page.set_viewport_size({"width": width, "height": height})
        third = page.locator(".answer").nth(2)
        expect(third).to_be_in_viewport(ratio=1)
        expect(third).to_contain_text(f"No “{says}” {sentence}")


def test_names_are_text_in_the_page_and_in_its_figures(page):
    assert page.locator("h1").inner_text() == "<s>$u$ & ite smoke"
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


def test_the_answer_comes_first_and_the_method_last(page):
    headings = page.locator("h2").all_inner_texts()
    assert headings == ["The comparisons", "The evidence", "See for yourself", "Method"]
    assert page.locator("section").first.locator(".answer").count() == 2
    expect(page.locator(".alert").last).to_contain_text("proves nothing")


def test_a_scoreboard_fits_a_phone_and_links_each_report(visit, awkward_report, tmp_path):
    runs = {awkward_report: read_run(awkward_report), tmp_path / "other": synthetic_run()}
    page = visit(write_scoreboard(tmp_path, runs))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    link = page.get_by_role("heading").get_by_role("link", name="<s>$u$ & ite (smoke)")
    assert link.evaluate("a => a.href") == (awkward_report / "report.html").as_uri()
