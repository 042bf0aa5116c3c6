"""The page in a real Chromium, set to a dark theme, and a real Firefox, set to a light one."""

import base64
import io
import os
import re
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
from oversized import write_oversized_section
from pypdf import PdfReader
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait
from support import awkward_patients, cohort, french, plain, predictions, program, results_of, write

import reportgen

CHECKS = Path(__file__).with_name("browser_checks.js").read_text(encoding="utf-8")
EDITIONS = ["lab", "statement", "evaluation", "scores"]
PHONE, DESKTOP = 360, 1280


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = program("chromium"), True
    for flag in ("--headless", "--no-sandbox", "--hide-scrollbars", "--blink-settings=preferredColorScheme=0"):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program("firefox-esr"), True
    options.add_argument("--headless")
    options.set_preference("layout.css.prefers-color-scheme.content-override", 1)
    options.set_preference("general.smoothScroll", False)
    options.set_preference("browser.download.folderList", 2)  # the folder below
    options.set_preference("browser.download.dir", str(downloads))
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def letters(text):
    """Without spaces or ligatures."""
    return "".join(unicodedata.normalize("NFKC", text).split())


class Browser:
    def __init__(self, driver, pages, downloads):
        self.driver, self.pages, self.downloads, self.complaints = driver, pages, downloads, []
        driver.script.add_javascript_error_handler(lambda error: self.complaints.append(error.text))
        driver.script.add_console_message_handler(lambda message: self.complaints.append(message.text))

    def visit(self, page, width=DESKTOP):
        """`page` is a file, or the name of one of `pages`."""
        self.resize(width)
        self.driver.get(self.pages.get(page, page).resolve().as_uri())
        self.driver.execute_script(f"{CHECKS}; return document.fonts.ready.then(() => null)")

    def resize(self, width):
        size = {"width": width, "height": 800}
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=size)

    def value(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait_until(self, expression, *arguments):
        WebDriverWait(self.driver, 10, 0.05).until(lambda _: self.value(expression, *arguments), expression)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def focus(self, selector):
        self.value("arguments[0].focus()", self.find(selector))

    def press(self, keys):
        ActionChains(self.driver).send_keys(keys).perform()

    def count(self, selector):
        """Of those that show."""
        return self.value(
            "[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility()).length", selector
        )

    def faults(self):
        found = self.value("Object.entries(faults).map(([name, find]) => [name, find()])")
        return {name: faults for name, faults in found if faults}

    def slider(self):
        cells = "[...document.querySelector('.slider').querySelectorAll('[data-shows]')]"
        return dict(self.value(f"{cells}.map((cell) => [cell.dataset.shows, cell.textContent])"))


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    own = write_oversized_section(tmp_path_factory.mktemp("own"))
    long_name, long_score = {"y": "x" * 120}, "probabilite_du_gradient_boosting_apres_calibration"
    scores = predictions().rename(columns={"boosting": long_score})
    return {
        "lab": reportgen.analyse(threshold=0.325),
        "statement": reportgen.analyse(edition="statement", accent="#ffe066"),
        "evaluation": reportgen.analyse(awkward_patients(), target="y", positive="_non <i>", labels=long_name),
        "scores": reportgen.analyse(scores, target="y", scores=["forest", long_score, "marker"]),
        "oversized": reportgen.analyse(edition="statement", sections=["introduction"], templates=own),
    }


@pytest.fixture(scope="module")
def pages(reports, tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name) for name in reports}
    for name, report in reports.items():
        report.save(folders[name], ["html", "r"] if name == "lab" else ["html"])
    return {name: folder / "index.html" for name, folder in folders.items()}


@pytest.fixture(scope="module", params=[chromium, firefox])
def launched(request, pages, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        yield Browser(driver, pages, downloads)


@pytest.fixture
def browser(launched):
    launched.complaints.clear()
    yield launched
    assert launched.complaints == []


@pytest.mark.parametrize("edition", [*EDITIONS, "oversized"])
def test_nothing_is_cut_broken_or_tiny_at_any_width(browser, edition):
    browser.visit(edition, PHONE)
    assert browser.faults() == {}
    for width in (600, DESKTOP, PHONE):
        browser.resize(width)
        browser.value("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert browser.faults() == {}, width
    assert browser.value("performance.getEntriesByType('resource').map((entry) => entry.name)") == []


def test_a_table_too_wide_for_a_phone_names_each_value_by_its_column(browser):
    browser.visit("scores", PHONE)
    table = browser.find("table.cards")
    headings = browser.value("[...arguments[0].tHead.rows[0].cells].map((cell) => cell.textContent)", table)
    row = "[...arguments[0].tBodies[0].rows[0].cells]"
    shown = browser.value(
        f"{row}.map((cell) => [getComputedStyle(cell, '::before').content, cell.dataset.heading])", table
    )
    assert [heading for _, heading in shown] == headings
    assert all(heading in content or "attr(data-heading)" in content for content, heading in shown)


def test_a_long_table_of_cards_opens_and_folds_with_the_keyboard(browser):
    browser.visit("evaluation", PHONE)
    rows = "#tableau-donnees tbody tr"
    total = browser.value("document.querySelectorAll(arguments[0]).length", rows)
    assert browser.count(rows) == 2 < total
    browser.focus("#tableau-donnees + button")
    browser.press(Keys.ENTER)
    assert (browser.count(rows), browser.find("#tableau-donnees + button").get_attribute("aria-expanded")) == (
        total,
        "true",
    )
    browser.press(Keys.SPACE)
    assert browser.count(rows) == 2
    browser.visit("evaluation", DESKTOP)
    assert (browser.count(rows), browser.count(".unfold")) == (total, 0)


def test_the_owners_pictures_lie_on_white_in_a_dark_theme(browser):
    browser.visit("oversized", PHONE)
    grounds = "[...document.querySelectorAll('figure img, main svg')].map((e) => getComputedStyle(e).backgroundColor)"
    assert (
        browser.value(grounds) == ["rgb(255, 255, 255)" if browser.driver.name == "chrome" else "rgba(0, 0, 0, 0)"] * 3
    )


@pytest.mark.parametrize("edition", EDITIONS)
def test_no_axe_violation(browser, edition):
    axe = Path(os.environ.get("AXE_CORE", "absent"))
    if not axe.is_file():
        pytest.skip("axe-core is not installed: AXE_CORE must name axe.min.js")
    dark = browser.driver.name == "chrome"
    browser.visit(edition, DESKTOP if dark else PHONE)
    assert browser.value("matchMedia('(prefers-color-scheme: dark)').matches") == dark
    browser.driver.execute_script(axe.read_text(encoding="utf-8"))
    run = "axe.run({resultTypes: ['violations']})"
    assert browser.value(f"{run}.then((all) => all.violations.map((each) => [each.id, each.nodes[0].html]))") == []


@pytest.mark.parametrize(("edition", "width"), list(zip(EDITIONS, [DESKTOP, PHONE, DESKTOP, PHONE], strict=True)))
def test_tab_walks_through_every_control_in_order(browser, edition, width):
    browser.visit(edition, width)
    browser.value("(window.walk = [], addEventListener('focusin', (event) => walk.push(event.target)))")
    stops = browser.value("tabStops()")
    browser.press(Keys.TAB * len(stops))
    assert stops
    assert browser.value("walk") == stops


def test_a_language_tab_takes_arrows_and_leaves_other_keys_to_the_page(browser):
    browser.visit("statement")
    browser.find("[role=tab]").click()
    browser.press(Keys.RIGHT)
    assert browser.count("[data-language=R]") == 0 < browser.count("[data-language=Python]")
    browser.press(Keys.LEFT)
    assert browser.count("[data-language=Python]") == 0 < browser.count("[data-language=R]")
    before = browser.value("scrollY")
    browser.press(Keys.PAGE_DOWN)
    browser.wait_until("scrollY > arguments[0] + 300", before)


def test_the_language_is_kept_on_reload_and_copied(browser):
    browser.visit("statement")
    browser.find("[role=tab]:last-child").click()
    browser.driver.refresh()
    assert browser.count("[data-language=R]") == 0 < browser.count("[data-language=Python]")
    browser.find(".copy").click()
    browser.wait_until("document.querySelector('.copy').textContent === 'Copié'")
    browser.value("document.body.appendChild(document.createElement('textarea')).focus()")
    ActionChains(browser.driver).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    code = browser.find("[data-language=Python] code").get_property("textContent")
    assert "import " in code
    assert browser.find("textarea").get_property("value") == code
    browser.value("localStorage.clear()")


def test_on_a_phone_the_contents_stay_within_reach(browser):
    browser.visit("lab", PHONE)
    browser.value("scrollTo(0, document.body.scrollHeight)")
    assert browser.value("document.elementFromPoint(100, 20).tagName") == "SUMMARY"
    browser.find("nav summary").click()
    browser.find("nav a[href='#roc']").click()
    browser.wait_until("document.querySelector('nav [aria-current]').hash === '#roc'")
    assert browser.count("nav a") == 0
    bar, heading = (browser.value("arguments[0].getBoundingClientRect()", browser.find(s)) for s in ("nav", "#roc"))
    assert bar["bottom"] <= heading["top"] < 120


def test_the_slider_starts_at_the_working_threshold_and_shows_what_a_build_would(browser):
    def built_at(threshold):
        built = results_of(threshold=threshold, seeds=0)["holdout"]
        rates = {
            name: french(built["metrics"][name]) for name in ("sensitivity", "specificity", "precision", "accuracy")
        }
        counts = {name: str(count) for name, count in built["confusion"].items()}
        return {"threshold": f"{threshold:g}".replace(".", ",")} | counts | rates, built["metrics"]

    browser.visit("lab")
    assert browser.slider() == built_at(0.325)[0]
    browser.focus(".slider input")
    browser.press(Keys.RIGHT * 7)
    threshold = float(browser.slider()["threshold"].replace(",", "."))
    shown, metrics = built_at(threshold)
    assert threshold > 0.325
    assert browser.slider() == shown

    frame, ring = (browser.find(f"#figure-roc {part}").rect for part in ("[id$=frame]", ".cursor"))
    across = (ring["x"] + ring["width"] / 2 - frame["x"]) / frame["width"]
    down = (ring["y"] + ring["height"] / 2 - frame["y"]) / frame["height"]
    assert (across, down) == pytest.approx((1 - metrics["specificity"], 1 - metrics["sensitivity"]), abs=0.005)
    assert "anneau" in browser.find("#figure-roc .ring-legend").text


def test_each_score_has_the_slider_and_a_marker_too(browser):
    table = predictions()
    browser.visit("scores", PHONE)
    for column in ("forest", "boosting", "marker"):
        browser.focus(".slider input")
        browser.press(Keys.LEFT * 2)
        shown = browser.slider()
        threshold = float(shown["threshold"].removeprefix(">\xa0").replace(",", "."))
        flagged = table["y"][table[column] > threshold]
        assert (int(shown["tp"]), int(shown["fp"])) == (flagged.sum(), (1 - flagged).sum())
        assert shown["threshold"].startswith(">") == (column == "marker")
        browser.focus(".slider select")
        browser.press(Keys.DOWN)


@pytest.mark.parametrize(("edition", "precision"), [("lab", "0,000"), ("evaluation", "non définie")])
def test_with_no_positive_prediction_only_the_lab_has_a_precision(browser, edition, precision):
    browser.visit(edition)
    browser.focus(".slider input")
    browser.press(Keys.END)
    shown = browser.slider()
    assert (shown["tp"], shown["fp"], shown["precision"]) == ("0", "0", precision)


def test_printing_gives_the_contents_whole_code_and_no_button(browser):
    browser.visit("statement", PHONE)
    browser.driver.execute_script(
        "document.querySelector('.listing:not([hidden]) code').append('# long'.repeat(40) + ' END')"
    )
    contents = browser.value("[...document.querySelectorAll('nav a')].map((link) => link.textContent)")
    printed = PdfReader(io.BytesIO(base64.b64decode(browser.driver.print_page())))
    first_page, *rest = [letters(page.extract_text()) for page in printed.pages]
    assert [entry for entry in contents if letters(entry) not in first_page] == []
    text = first_page + "".join(rest)
    assert "#long" * 40 + "END" in text
    assert "Copier" not in text


def test_in_a_notebook_links_stay_in_the_frame(browser, reports):
    browser.visit(write("notebook.html", f"<meta charset=utf-8><p>Notebook</p>{reports['statement']._repr_html_()}"))
    browser.driver.switch_to.frame(0)
    try:
        browser.find("nav a[href='#roc']").click()
        browser.wait_until("Math.abs(document.getElementById('roc')?.getBoundingClientRect().top) < 120")
        assert browser.count("iframe") == 0
    finally:
        browser.driver.switch_to.default_content()


def test_without_scripts_the_whole_report_is_there(browser, pages):
    page = pages["lab"].read_text(encoding="utf-8")
    browser.visit(write("plain.html", page.replace("<script>", '<script type="text/plain">')), PHONE)
    assert browser.count(".slider") == 0
    assert (
        browser.count("[data-language=R]") == browser.count("[data-language=Python]") == browser.count(".listings") > 0
    )
    assert browser.count("nav a") > 0
    assert re.search(r"AUC\D+0,7\d\d", browser.find("main").text)


def test_a_script_is_downloaded_whole_from_a_page_on_the_disk(browser, pages):
    browser.visit("lab")
    browser.driver.find_element("link text", "Script R").click()
    script, saved = pages["lab"].with_name("tp.R").read_bytes(), browser.downloads / "tp.R"
    WebDriverWait(browser.driver, 10, 0.05).until(lambda _: saved.is_file() and saved.read_bytes() == script)
    assert browser.driver.current_url == pages["lab"].as_uri()


def test_the_calculator_agrees_with_predict_by_keyboard_alone(browser):
    report = reportgen.analyse(cohort(), target="y", threshold=0.3)
    browser.visit(write("report.html", report.html()), PHONE)
    assert "renseignez au moins un champ" in browser.find(".risk").text
    new = cohort(200, 1).drop(columns="y")[:24:2].assign(smoker=lambda t: t["smoker"].astype(str).str.upper())
    new.loc[4, "age"], new.loc[10, "dose"], new.loc[12, "ward"] = 600, 88, None
    with pytest.warns(UserWarning, match="beyond|far from|pooled"):
        expected = report.predict(new)
    for index, row in new.replace("village.*", "(autres)", regex=True).iterrows():
        browser.value("document.querySelector('.calculator form').reset()")
        browser.focus(".calculator [name=age]")
        browser.press("".join(("" if pd.isna(cell) else str(cell).replace(".", ",")) + Keys.TAB for cell in row))
        exact = float(browser.find(".risk small:not([hidden]) .exact").text.replace(",", "."))
        assert exact == pytest.approx(expected[index], rel=1e-5)
        if 0.01 < exact < 0.99:
            assert browser.find(".risk output").text.split() == [french(100 * expected[index], 1), "%"]
        assert ("au-dessus du seuil de 0,3" in plain(browser.find(".risk").text)) == (expected[index] > 0.3)
        if index in (4, 10):
            assert "vérifiez l’unité" in browser.find(".calculator form").text
    address = browser.driver.current_url
    browser.focus(".calculator [name=age]")
    browser.press("ans" + Keys.ENTER)
    assert (browser.find(".risk output").text, browser.driver.current_url) == ("", address)
    assert "Ce n’est pas un nombre" in browser.find(".calculator form").text
