"""The owner's text."""

import re
from pathlib import Path

import pytest
from matplotlib.image import imsave
from support import Page, patients, pdf_text, write

import reportgen
from reportgen.render.colours import readable_on
from reportgen.render.folders import SHIPPED, templates_in
from reportgen.render.markup.tree import parse
from reportgen.render.mistakes import NOTES
from reportgen.render.page import Renderer


def report(**options):
    return reportgen.analyse(patients(), target="y", **{"templates": "own"} | options)


@pytest.fixture(scope="module")
def evaluation():
    return report()


@pytest.fixture
def page(evaluation):
    """The tree of an evaluation that has only this markup."""

    def render(markup):
        write("own/editions/evaluation.html", markup)
        return parse(evaluation.html())

    return render


def test_a_heading_in_a_comment_is_neither_numbered_nor_published(page):
    tree = page("<!-- <h2>Brouillon</h2> --><H2 data-id='x'>Un</H2><h3 title='a > b'>Deux</h3>")
    assert [link.text() for link in tree.css("nav li a")] == ["1 Un", "1.1 Deux"]
    assert "Brouillon" not in tree.html


def test_a_picture_is_embedded_whatever_its_attributes_hold(page):
    imsave("l'essai 1.png", [[0, 1]])
    tree = page(
        """<img alt="p > 0,5" src="{{ "l'essai 1.png" }}"><p style='background: URL("l%27essai 1.png")'>"""
        """<style>/* url(absent.png) */ p::after { content: "url(absent.png)" }</style>"""
    )
    assert tree.css_first("main").html.count("data:image/png") == 2


def test_a_table_that_is_far_too_wide_for_the_sheet_becomes_cards_of_named_values(evaluation):
    headings, cells = "".join(f"<th>m{n}</th>" for n in range(30)), "<td>1000,25</td>" * 30
    write("own/editions/evaluation.html", f"<table><thead><tr>{headings}</tr></thead><tr>{cells}</tr></table>")
    build = evaluation._build
    tree = parse(Renderer(build.settings).text(build.document, "pdf", ()))
    assert [cell.attrs["data-heading"] for cell in tree.css(".cards td")] == [f"m{n}" for n in range(30)]


def test_typography_goes_on_after_a_less_than_sign_and_spares_code_and_names(page):
    tree = page("""<p>Si p < 0,05 : c'est « net » ! <code>a ? 'b' : c</code> {{ "l'an : 2" | typed }} > 1 ?</p>""")
    expected = "Si p < 0,05\xa0: c’est «\xa0net\xa0»\u202f! a ? 'b' : c l'an : 2 > 1\u202f?"
    assert tree.css_first("main p").text() == expected


def test_a_reference_to_what_this_report_lacks_prints_nothing_and_is_named(page, caplog):
    NOTES.addHandler(caplog.handler)
    try:
        tree = page(
            '{% if not solution %}<h2 id="enonce">A</h2>{% call grid("", [], "la-table") %}{% endcall %}{% endif %}\n'
            '<p>(<a href="#enonce"></a><a href="#la-table"></a>\n'
            '<a href="#figure-roc"></a><a href="#fisher">Fisher</a>)'
        )
    finally:
        NOTES.removeHandler(caplog.handler)
    assert tree.css_first("main p").text().split() == ["(", "Fisher)"]
    noted = [
        re.search(r"evaluation.html, line (\d): the reference (\S+) prints nothing", each) for each in caplog.messages
    ]
    assert [found.groups() for found in noted] == [("2", "#enonce"), ("2", "#la-table"), ("3", "#figure-roc")]


def test_every_link_of_the_shipped_templates_has_a_target():
    sources = "".join(path.read_text(encoding="utf-8") for path in templates_in(SHIPPED))
    links = set(re.findall(r'href="#([\w-]+)"', sources))
    assert len(links) > 3
    assert links - set(re.findall(r'(?:\bid=|, )"([\w-]+)"', sources)) == set()


def test_results_in_a_statement_get_their_remedy():
    write("own/sections/zz.html", "{{ results.holdout }}")
    with pytest.raises(reportgen.ReportgenError, match=r"line 1: .*under \{% if solution %\}"):
        report(edition="statement").html()


def test_macros_of_ones_own_are_added_and_replace_the_shipped_ones(page):
    write("own/macros/own.html", "{% macro row(x) %}[{{ x }}]{% endmacro %}{% macro a() %}{{ row(1) }}{% endmacro %}")
    assert page("<p>{{ a() }}</p>").css_first("main p").text() == "[1]"


@pytest.mark.parametrize("name", ["cut.png", "text.jpg", "broken.svg"])
def test_a_damaged_picture_is_an_error_for_the_page_too(page, name):
    imsave("whole.png", [[0, 1], [1, 0]])
    Path(name).write_bytes(Path("whole.png").read_bytes()[:-30] if name == "cut.png" else b"<svg><broken")
    with pytest.raises(reportgen.ReportgenError, match=rf"evaluation.html, line 1: .*{name} is damaged"):
        page(f'<img src="{name}" alt="">')
    with pytest.raises(reportgen.ReportgenError, match=f"The logo {name} is damaged"):
        report(logo=name).html()


def test_the_page_links_to_the_files_beside_it_and_scripts_download():
    build = reportgen.analyse(edition="statement")._build
    beside = ["index.html", "tp.R", "enonce-Léa #1.pdf", "donnees.csv", "enonce-Léa #1.pdf"]
    links = parse(Renderer(build.settings).text(build.document, "html", beside)).css(".downloads a")
    found = [(link.attrs["href"], "download" in link.attrs) for link in links]
    assert found == [("enonce-L%C3%A9a%20%231.pdf", False), ("donnees.csv", True), ("tp.R", True)]


def test_override_extend_add_and_restyle(pango):
    write(
        "own/sections/data.html",
        "<h2>Nos données</h2><p>Voici l'effectif : {{ table.rows | counted('cas', 'cas') }} !</p>",
    )
    write("own/sections/model.html", '{% include "builtin/sections/model.html" %}<p>Voir la <a href="#fin"></a>.</p>')
    write("own/sections/zz.html", '<h2 id="fin">Discussion</h2><p><img src="logo.png" alt="Schéma"></p>')
    write("own/style/custom.css", "@media screen{#fin{color:#123456;background:url(logo.png)}}")
    write("own/words.toml", 'ideal = "Patients"')
    imsave("logo.png", [[0, 1]])
    report(logo="logo.png", accent="#7a1f5c").save("out")
    html = Path("out/index.html").read_text(encoding="utf-8")
    for text in (Page(html).text, pdf_text("out/rapport.pdf")):
        assert re.search(r"Voici l’effectif\s:\s300\scas\s!", text)
        assert re.search(r"rapport de cotes.*Voir la section\s8\..*Patients.*8 Discussion.*9 Méthodes", text)
    assert "#fin{color:#123456" in html
    assert "--accent: #7a1f5c" in html
    assert (html.count("data:image/png"), html.count("logo.png")) == (3, 0)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ results.validation.acuracy }}", "acuracy"),
        ("{{ unknown | number }}", "unknown"),
        ("{{ 1 | nombre }}", "nombre"),
        ("{{ 1 / 0 }}", "division by zero"),
        ('{% include "../secret.txt" %}', "no template"),
        ("{{ table.__class__.__init__.__globals__ }}", "unsafe"),
        ('{% call formula("x") %}\\alhpa{% endcall %}', "unknown LaTeX macro \\alhpa"),
        ('<img src="https://example.invalid/a.png" alt="">', "loads nothing from elsewhere"),
        ('<img src="../secret.txt" alt="">', "loads nothing from elsewhere"),
        ("<img alt=a src=absent.png>", "loads nothing from elsewhere"),
        ('<a href="#nope">voir</a>', "leads nowhere"),
        ('<a href="#figure-ro"></a>', "no edition has that id. The nearest is 'figure-roc'"),
        ('<a href="#confusoin"></a>', "no edition has that id"),
        ('<p id="ici"><a href="#ici"></a></p>', "Write the link's text"),
        ("{{ resuls.holdout }}", "'resuls' is undefined. The nearest name is 'results'"),
        ("{{ table.row | counted('cas') }}", "no 'row' here. The nearest name is 'rows'"),
        ("{{ estimate(0.5, bornes) }}", "'bornes' is undefined"),
        ("{{ [colone] | series }}", "'colone' is undefined"),
        ('{% call plot("tradeoff", modele) %}a{% endcall %}', "'modele' is undefined"),
        ('{% call plot("tradeof") %}a{% endcall %}', "The nearest name is 'tradeoff'"),
        ("<p><math>\\alhpa</math></p>", "unknown LaTeX macro"),
        ("<!-- à finir", "never closed"),
        ("<table><tr><td>1</td></tr><p>Suite</p>", "<table> is never closed"),
        ('{% call formula("x") %}\\frac{a{% endcall %}', "invalid LaTeX"),
        ("<style>p { background: url(file:///secret.txt) }</style>", "loads nothing from elsewhere"),
    ],
)
def test_a_mistake_gives_its_file_and_line(evaluation, mistake, message, monkeypatch):
    write("secret.txt", "secret")
    write("project/own/sections/summary.html", f"<h2>Titre</h2>\n\n{mistake}\n")
    monkeypatch.chdir("project")
    with pytest.raises(reportgen.ReportgenError, match=rf"summary\.html, line 3: .*{re.escape(message)}"):
        evaluation.html()


def test_a_link_does_not_lead_out_of_the_folders(monkeypatch):
    secret = write("secret.svg", "secret").resolve()
    write("project/own/sections/summary.html", '{% include "link.html" %}')
    Path("project/own/link.html").symlink_to(secret)
    monkeypatch.chdir("project")
    with pytest.raises(reportgen.ReportgenError, match="no template"):
        report().html()


@pytest.mark.parametrize("picture", ["![](plan.png)", '<img src="plan.png">'])
def test_a_picture_without_a_description_is_named_with_its_line_for_the_pdf(evaluation, picture):
    imsave("plan.png", [[0, 1]])
    write("own/sections/zz.md", f"# Plan\n\n{picture}")
    build = evaluation._build
    with pytest.raises(reportgen.ReportgenError, match=r"zz\.md, line 3: the PDF needs a description of 'plan\.png'"):
        Renderer(build.settings).text(build.document, "pdf", ())


def test_a_picture_that_the_pdf_cannot_hold_is_an_error(pango):
    write("own/sections/zz.html", '<p><img src="data:image/png;base64,AAAA" alt="Schéma"></p>')
    with pytest.raises(reportgen.ReportgenError, match="The PDF would be incomplete"):
        report().save("out", ["pdf"])
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('cout = "Patients"', "The nearest valid key is 'count'"),
        ("count = 3", "takes text"),
        ('count = "{n} patients"', "may hold no name between braces"),
        ('months = "janvier"', "twelve words"),
    ],
)
def test_a_mistake_in_the_words_is_reported_there(line, message):
    write("own/words.toml", f'ideal = "Idéal"\n{line}')
    with pytest.raises(reportgen.ReportgenError, match=rf"words\.toml: .*{message}"):
        report().html()


def test_a_copied_template_changes_nothing_until_it_is_edited(cli):
    assert cli("templates", "summary").status == 0
    assert report(templates="templates").html() == report(templates=None).html()
    assert "already exists" in cli("templates", "summary").err
    assert "'summary'" in cli("templates", "sumary").err
    assert "style/custom.css" in cli("templates").out


def test_an_accent_is_changed_only_when_it_is_illegible():
    assert readable_on("#00f", "#ffffff") == "#0000ff"
    assert "#666666" <= readable_on("#ffffff", "#ffffff") <= "#767676"  # the lightest grey that WCAG allows


@pytest.mark.parametrize("name", ["custom.css", "roc.md", "notices.html"])
def test_a_misplaced_template_is_not_silently_ignored(name):
    write(f"own/{name}", "")
    with pytest.raises(reportgen.ReportgenError, match="would be ignored"):
        report().html()


def test_an_edited_picture_makes_another_build():
    write("own/sections/zz.html", '<p><img src="picture.png" alt="Schéma"></p>')
    imsave("picture.png", [[0, 1]])
    report().save("out", ["json"])
    assert report().save("out", ["html"]).removed == []
    imsave("picture.png", [[1, 0]])
    assert report().save("out", ["html"]).removed == [Path("out/results.json")]


def test_a_name_that_looks_like_a_link_or_holds_a_control_character_is_only_text(pango):
    name = 'a src=b style="url(c)"'
    table = patients().rename(columns={"age": name + "\a"})
    reportgen.analyse(table, target="y", edition="lab").save("out")
    assert name in Page.at("out").text
