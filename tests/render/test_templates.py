"""The owner's text."""

import re
from pathlib import Path

import pytest
from matplotlib.image import imsave
from support import Page, patients, pdf_text, write

import reportgen
from reportgen.render.colours import readable_on


def report(**options):
    return reportgen.analyse(patients(), target="y", **{"templates": "own"} | options)


def test_override_extend_add_and_restyle(pango):
    write(
        "own/sections/data.html",
        "<h2>Nos données</h2><p>Voici l'effectif : {{ table.rows | counted('cas', 'cas') }} !</p>",
    )
    write("own/sections/model.html", '{% include "builtin/sections/model.html" %}<p>Voir la <a href="#fin"></a>.</p>')
    write("own/sections/zz.html", '<h2 id="fin">Discussion</h2><p><img src="logo.png" alt="Schéma"></p>')
    write("own/style/custom.css", "@media screen{#fin{color:#123456;background:url(logo.png)}}")
    write("own/words.toml", 'count = "Patients"')
    imsave("logo.png", [[0, 1]])
    report(logo="logo.png", accent="#7a1f5c").save("out")
    html = Path("out/index.html").read_text(encoding="utf-8")
    for text in (Page(html).text, pdf_text("out/rapport.pdf")):
        assert re.search(r"Voici l’effectif\s:\s300\scas\s!", text)
        assert re.search(r"rapport de cotes.*Voir la section\s10\..*Patients.*10 Discussion.*11 Méthodes", text)
    assert "#fin{color:#123456" in html
    assert "--accent: #7a1f5c" in html
    assert (html.count("data:image/png"), html.count("logo.png")) == (3, 0)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ results.holdout.acuracy }}", "acuracy"),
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
        ("<!-- à finir", "never closed"),
        ('{% call formula("x") %}\\frac{a{% endcall %}', "invalid LaTeX"),
        ("<style>p { background: url(file:///secret.txt) }</style>", "loads nothing from elsewhere"),
    ],
)
def test_a_mistake_gives_its_file_and_line(mistake, message, monkeypatch):
    write("secret.txt", "secret")
    write("project/own/sections/summary.html", f"<h2>Titre</h2>\n\n{mistake}\n")
    monkeypatch.chdir("project")
    with pytest.raises(reportgen.ReportgenError, match=rf"summary\.html, line 3: .*{re.escape(message)}"):
        report().html()


def test_a_link_does_not_lead_out_of_the_folders(monkeypatch):
    secret = write("secret.svg", "secret").resolve()
    write("project/own/sections/summary.html", '{% include "link.html" %}')
    Path("project/own/link.html").symlink_to(secret)
    monkeypatch.chdir("project")
    for options, message in (({}, "no template"), ({"logo": secret}, "must be a file in the project's folder")):
        with pytest.raises(reportgen.ReportgenError, match=message):
            report(**options).html()


@pytest.mark.parametrize("inside", ['<image href="{}" width="1" height="1"/>', "<broken"])
def test_a_picture_that_the_pdf_cannot_hold_is_an_error(pango, inside, monkeypatch):
    imsave("outside.png", [[0, 1]])
    inside = inside.format(Path("outside.png").resolve().as_uri())
    write("project/logo.svg", f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{inside}</svg>')
    monkeypatch.chdir("project")
    with pytest.raises(reportgen.ReportgenError, match="The PDF"):
        reportgen.analyse(edition="statement", logo="logo.svg").save("out")
    assert not Path("out").exists()


def test_a_copied_template_changes_nothing_until_it_is_edited(cli):
    assert cli("templates", "summary").status == 0
    assert report(templates="templates").html() == report(templates=None).html()
    assert "already exists" in cli("templates", "summary").err
    assert "'summary'" in cli("templates", "sumary").err
    assert "style/custom.css" in cli("templates").out


def test_an_accent_is_changed_only_when_it_is_illegible():
    assert readable_on("#00f", "#ffffff") == "#0000ff"
    assert "#666666" <= readable_on("#ffffff", "#ffffff") <= "#767676"  # the lightest grey that WCAG allows


def test_a_misplaced_template_is_not_silently_ignored():
    write("own/custom.css", "p { color: red }")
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
