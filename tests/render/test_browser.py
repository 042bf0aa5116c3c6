"""The page in a real Chromium."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from support import awkward_patients, french, predictions, program, results_of

import reportgen


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def pages(lab, tmp_path_factory):
    long_name = {"y": "x" * 120}
    reports = {
        "statement": reportgen.analyse(edition="statement", accent="#ffe066"),
        "evaluation": reportgen.analyse(awkward_patients(), target="y", positive="_non <i>", labels=long_name),
        "scores": reportgen.analyse(predictions(), target="y", scores=["forest", "boosting", "marker"]),
    }
    saved = {name: each.save(tmp_path_factory.mktemp("page"), ["html"]).written[0] for name, each in reports.items()}
    return {name: path.as_uri() for name, path in (saved | {"lab": lab / "index.html"}).items()}


@pytest.fixture
def visit(browser, pages):
    def open_page(name, width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("request", lambda request: request.url.startswith(("data:", pages[name])) or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.goto(pages[name])
        return page

    faults = []
    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []


@pytest.mark.parametrize("name", ["lab", "statement", "evaluation", "scores"])
@pytest.mark.parametrize(("width", "scheme"), [(360, "light"), (1280, "dark")])
def test_no_request_no_error_no_sideways_scroll_and_no_axe_violation(visit, name, width, scheme):
    axe = Path(os.environ.get("AXE_CORE", "absent"))
    if not axe.is_file():
        pytest.skip("axe-core is not installed: AXE_CORE must name axe.min.js")
    page = visit(name, width, color_scheme=scheme)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    links = "[...document.querySelectorAll('a[href^=\"#\"]')].map((link) => link.getAttribute('href').slice(1))"
    assert page.evaluate(f"{links}.filter((id) => !document.getElementById(id))") == []
    page.evaluate(axe.read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []


def test_the_slider_by_keyboard_shows_what_a_build_at_that_threshold_gives(visit):
    page, built = visit("lab"), results_of(threshold=0.3, seeds=0)["holdout"]
    page.focus("input[type=range]")
    for _ in range(20):
        page.keyboard.press("ArrowLeft")
    shown = {cell.get_attribute("data-shows"): cell.inner_text() for cell in page.query_selector_all("[data-shows]")}
    rates = {name: french(built["metrics"][name]) for name in ("sensitivity", "specificity", "precision", "accuracy")}
    assert shown == {"threshold": "0,30"} | {name: str(count) for name, count in built["confusion"].items()} | rates
    frame, dot = (page.locator(f"#figure-roc {part}").bounding_box() for part in ("[id$=frame]", ".cursor"))
    across = (dot["x"] + dot["width"] / 2 - frame["x"]) / frame["width"]
    down = (dot["y"] + dot["height"] / 2 - frame["y"]) / frame["height"]
    expected = 1 - built["metrics"]["specificity"], 1 - built["metrics"]["sensitivity"]
    assert (across, down) == pytest.approx(expected, abs=0.005)


def test_tabs_copy_and_the_table_of_contents(visit):
    page = visit("lab", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("tab", name="R", exact=True).first.press("ArrowRight")
    assert page.locator(".listing[data-language=R]:visible").count() == 0
    page.locator(".copy").first.click()
    page.get_by_text("Copié").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").startswith("import numpy as np\n")
    page.locator("nav").get_by_text("Courbe ROC").click()
    page.locator("nav a[aria-current][href='#roc']").wait_for()
    assert page.get_by_role("link", name="Version PDF").get_attribute("href") == "rapport.pdf"


def test_without_scripts_the_whole_report_is_there(visit):
    page = visit("lab", 360, java_script_enabled=False)
    assert not page.locator(".slider").is_visible()
    assert page.locator(".listing:visible").count() == 16
    assert re.search(r"validation croisée est de\s0,669", page.inner_text("main"))
