"""Sections written in Markdown."""

import re

import pytest
from matplotlib.image import imsave
from support import patients, plain, write

import reportgen
from reportgen.render.markup.tree import parse

NAME = r"*a* $b$ \c_{d} <i> `e` | [f](g) SEALED41X"


@pytest.fixture(scope="module")
def report():
    table = patients().rename(columns={"age": NAME})
    return reportgen.analyse(table, target="y", edition="lab", seeds=0, templates="own")


@pytest.fixture
def section(report):
    """The <main> of a lab that has only this section."""

    def render(markdown):
        write("own/editions/lab.html", "{% for name in added_sections %}{% include name %}{% endfor %}")
        write("own/sections/mine.md", markdown)
        return parse(report.html()).css_first("main")

    return render


def texts(main, selector):
    return [plain(each.text()) for each in main.css(selector)]


@pytest.mark.parametrize("top", ["#", "##"])
def test_headings_are_numbered_and_text_is_typeset(section, top):
    main = section(f"{top} L'avis {{#avis}}\n\n{top}# Détail\n\nVoir la [](#avis) : **{{{{ table.rows }}}}** *cas* !")
    assert (texts(main, "h2#avis"), texts(main, "h3")) == (["1 L’avis"], ["1.1 Détail"])
    assert main.css_first("p").inner_html == (
        'Voir la <a href="#avis">section&nbsp;1</a>&nbsp;: <strong>300</strong> <em>cas</em>\u202f!'
    )


def test_dollars_make_formulas_but_prices_do_not(section):
    main = section("Pour 5 $ ou 6 $, $a_1 * b_2 * c$ et $k = {{ settings.folds }}$.\n\n$$\n\\frac{a}{b} < 1\n$$\n")
    assert texts(main, "p")[0].startswith("Pour 5 $ ou 6 $, ")
    readings = [each.attrs.get("aria-label") or each.attrs["alt"] for each in main.css("[role=math], img")]
    assert readings == ["a_1 * b_2 * c", "k = 10", "a/b < 1"]


def test_tags_on_their_own_lines_break_no_paragraph_list_or_table(section):
    main = section(
        "Un\n{% if solution %}\ndeux{% if true %} trois{% endif %}\n\nquatre\n{% endif %}\n\n"
        "{% for n in [1, 2] %}\n  {% set m = 2 * n %}\n1. {{ m }}\n{% endfor %}\n\n"
        "| A | B |\n| - | - |\n{% for n in [1, 2] %}\n| {{ n }} | x |\n{% endfor %}\n"
    )
    assert texts(main, "p") == ["Un deux trois", "quatre"]
    assert (len(main.css("ol")), texts(main, "li"), texts(main, "tbody tr")) == (1, ["2", "4"], ["1 x", "2 x"])


def test_tables_and_pictures_with_a_caption_are_numbered(section):
    imsave("a.png", [[0, 1]])
    table = "| A | B |\n| - | - |\n| 1 | 2 |\n\n"
    main = section(
        f"{table}Table: Les *effectifs* de {{{{ table.rows }}}} lignes. {{#effectifs}}\n\n{table}Sans légende.\n\n"
        f": Avant.\n\n{table}"
        '![Le *plan*.](a.png){#plan}\n\n![Deux cases.](a.png "Le titre.")\n\n![](a.png)\n\nUne ![icône](a.png).\n\n'
        "Voir le [](#effectifs) et la [](#plan)."
    )
    assert texts(main, "table > caption") == ["Tableau 1. Les effectifs de 300 lignes.", "Tableau 2. Avant."]
    assert [bool(each.css("caption")) for each in main.css("table")] == [True, False, True]
    assert texts(main, "figure > figcaption") == ["Figure 1. Le plan.", "Figure 2. Le titre."]
    assert [each.attrs["alt"] for each in main.css("figure img")] == ["Le plan.", "Deux cases."]
    assert texts(main, "p") == ["Sans légende.", "", "Une .", "Voir le tableau 1 et la figure 1."]


def test_macros_take_markdown(section):
    main = section(
        '{% call question(answers={"AUC": "holdout.roc.auc"}) %}Que vaut *l\'aire* $A$ ?{% endcall %}\n'
        '{% call callout("Note") %}\n    Un **mot**.\n\n    - a\n{% endcall %}\n'
        '{% call formula("a") %}a_1 * b_2 * c{% endcall %}\n'
        '{% call grid("Titre.", ["A", "B"]) %}\n{{ row("x", 1) }}\n{{ row("y", 2) }}\n{% endcall %}\n'
        '<figure>\n{% call plot("folds", results.cross_validation) %}Plis.{% endcall %}\n'
        "<figcaption>Les $k$ *plis*.</figcaption>\n</figure>\n"
    )
    assert texts(main, ".question") == ["Question 1. Que vaut l’aire 𝐴 ?"]
    assert texts(main, ".callout strong, .callout li, figcaption em") == ["mot", "a", "plis"]
    assert (texts(main, "tbody tr"), len(main.css("figure > svg, .formula > img"))) == (["x1", "y2"], 2)
    assert "" not in texts(main, "p:not(.formula)")


@pytest.mark.parametrize(
    "markdown",
    [
        "{{ name }}",
        "**{{ name | label }}**",
        "| A |\n| - |\n| {{ name }} |",
        "${{ name }}$",
        "| A |\n| - |\n| 1 |\n\n: {{ name }}",
        r"$\text{ {{- name -}} }$",
        '{% call callout("") %}{{ name }}{% endcall %}',
        "{% macro again(x) %}{{ x }}{% endmacro %}{{ again(name) }}",
        "{% set kept %}{{ name }}{% endset %}{{ kept }}",
    ],
)
def test_a_name_from_the_table_is_never_markdown_or_latex(section, markdown):
    main = section("{% set name = table.terms[0] %}\n" + markdown)
    assert NAME in main.text()
    assert not main.css("em, i, code, a:not(.number), img, sub")


@pytest.mark.parametrize("markdown", ["`{{ table.terms[0] }}`", "```\n{{ table.terms[0] }}\n```"])
def test_a_name_is_whole_in_code_where_an_escape_would_show(section, markdown):
    assert section(markdown).css_first("code").text().strip() == NAME


def test_it_overrides_a_shipped_section_and_may_include_it(report):
    write("own/sections/roc.md", '{% include "builtin/sections/roc.html" %}\n\nEt *voilà*.')
    html = report.html()
    assert html.count("<em>voilà</em>") == html.count('<h2 id="roc">') == 1
    assert html.index('<h2 id="roc">') < html.index("<em>voilà</em>") < html.index('<h2 id="fisher">')


def test_a_reference_may_aim_at_a_heading_that_another_edition_has(section):
    main = section("{% if not solution %}\n## Consignes {#consignes}\n{% endif %}\n\nVoir[](#consignes).")
    assert texts(main, "p") == ["Voir."]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("{{ tabel.rows }}", "The nearest name is 'table'"),
        ("{% if %}", "Expected an expression"),
        (r"Soit $\alhpa$.", r"unknown LaTeX macro \alhpa"),
        (r"Soit $\frac{a$.", "invalid LaTeX"),
        ("Voir la [](#figure-rok).", "leads nowhere"),
        ("![Schéma](absent.png)", "is not a file"),
        ('{% call question(answers={"A": "holdout.rok"}) %}A ?{% endcall %}', "rok"),
    ],
)
def test_a_mistake_gives_its_file_and_line(section, mistake, message):
    with pytest.raises(reportgen.ReportgenError, match=rf"mine\.md, line 6: .*{re.escape(message)}"):
        section(f"# Titre {{#titre}}\n{{% if solution %}}\n{{{{ 1 }}}}\n{{% endif %}}\n\n{mistake}\n")


def test_a_section_is_in_one_language(report):
    write("own/sections/mine.md", "A")
    write("own/sections/mine.html", "B")
    with pytest.raises(reportgen.ReportgenError, match="Keep one"):
        report.html()


def test_pandocs_id_and_width_are_taken_and_no_text_is_lost(section):
    imsave(write("own/a.png", ""), [[0, 1]])
    main = section("![Le plan.](a.png){#plan width=80%}\n\n$$x = 1$$ {#eq-1}\n\nEntre les deux.\n\n{# note #}\nFin.")
    assert main.css_first("figure#plan img").attrs["style"].startswith("width: 80%")
    assert main.css_first("#eq-1 img").attrs["alt"] == "x = 1"
    assert texts(main, "p")[-2:] == ["Entre les deux.", "Fin."]


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        ("Le signe {# seul.\n\nDu texte.\n\n{# note #}", "line 1: this {# opens"),
        ("![a](a.png){height=2cm}", "width"),
    ],
)
def test_what_would_be_dropped_is_refused(section, markdown, message):
    with pytest.raises(reportgen.ReportgenError, match=re.escape(message)):
        section(markdown)


def test_a_formulas_tag_is_its_number(section):
    assert section(r"$$a = b \tag{1}$$").css_first(".formula img").attrs["alt"].replace(" ", "") == "a=b(1)"
