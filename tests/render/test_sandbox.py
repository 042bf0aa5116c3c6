"""A project from anyone can be built: its templates reach plain data only, and embed only pictures and fonts.

What a template can reach is found through Jinja's own hooks, and does not depend on how the sandbox is made.
"""

import dataclasses
import datetime
import re
import types
from collections.abc import Mapping
from enum import Enum
from pathlib import Path

import jinja2
import pytest
from jinja2.runtime import Macro
from markupsafe import Markup
from matplotlib.image import imsave
from pypdf import PdfReader
from support import ROOT, flat, patients, predictions, write

import reportgen
from reportgen.analysis.results import Results
from reportgen.config.settings import Settings
from reportgen.render.page import Renderer

SECRET = "nom,diagnostic\nDurand,confidentiel\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="9" height="9">{}</svg>'
VALUES = (str, int, float, datetime.date, Enum, types.NoneType)
CONTAINERS = (list, tuple, set, frozenset, Mapping)
FUNCTIONS = (types.FunctionType, types.MethodType, types.BuiltinFunctionType, Macro)
JINJAS_CLASSES = ("dict", "cycler", "joiner", "namespace")
# What each function gives is walked too.
CALLS = {
    "listing_files": ("data",),
    "code": ("style/custom.css",),
    "draw": ("confusion", types.SimpleNamespace(tn=1, fp=2, fn=3, tp=4), ["a", "b"]),
    "verbatim": ("page.js",),
    "results_block": (),
    "next_id": (),
}


def everything_reachable(report, monkeypatch):
    """Render a page, and give {an expression: its value} for all that any of its templates could have written."""
    contexts, render = {}, jinja2.Template.render

    def recording(template, *args, **values):
        contexts.setdefault(template.name, (template.environment, template.globals | dict(*args, **values)))
        return render(template, *args, **values)

    with monkeypatch.context() as patch:
        patch.setattr(jinja2.Template, "render", recording)
        beside = [] if report.results.settings.edition == "evaluation" else ["tp.R"]
        build = report._build  # the API might render in another process
        Renderer(build.settings).text(build.document, "html", beside)
    assert "base.html" in contexts

    found, seen = {}, {}
    for template, (sandbox, variables) in contexts.items():
        queue = [(f"{template}: {name}", value) for name, value in variables.items()]
        queue += [(f"{template}: {name}()", variables[name](*CALLS[name])) for name in CALLS if name in variables]
        for expression, value in queue:
            # Every number has a `real` that is a new number, so the attributes of a value are tried once for its type.
            identity = type(value) if isinstance(value, VALUES) else id(value)
            found[expression] = value
            if identity in seen or expression.count(".") > 12:
                continue
            seen[identity] = value
            if isinstance(value, CONTAINERS):
                items = value.items() if isinstance(value, Mapping) else enumerate(value)
                queue += [(f"{expression}[{key!r}]", item) for key, item in items]
            for name in dir(value):
                if not isinstance(attribute := read(sandbox, value, name), jinja2.Undefined):
                    queue.append((f"{expression}.{name}", attribute))
            if len(found) > 300_000:
                break
    return found


def read(sandbox, value, name):
    try:
        return sandbox.getattr(value, name)
    except Exception:  # a property that does not apply, which a template would not get past either
        return jinja2.Undefined()


def is_plain(expression, value):
    if isinstance(value, type):
        return expression.rpartition(": ")[2] in JINJAS_CLASSES
    if isinstance(value, FUNCTIONS):
        owner = getattr(value, "__self__", None)
        is_numpys = type(owner).__module__ == "numpy" and not hasattr(float, value.__name__)
        return not is_numpys and is_plain("", None if isinstance(owner, type | types.ModuleType) else owner)
    if dataclasses.is_dataclass(value):
        return value.__dataclass_params__.frozen and not isinstance(value, Settings)
    return isinstance(value, (*VALUES, *CONTAINERS, datetime.timedelta, jinja2.utils.Namespace))


REPORTS = {
    "lab": lambda: reportgen.analyse(seeds=2, templates="own", date=datetime.date(2027, 3, 1)),
    "statement": lambda: reportgen.analyse(seeds=2, edition="statement", templates="own"),
    "evaluation": lambda: reportgen.analyse(patients(), target="y", by=["ward"], templates="own"),
    "scores": lambda: reportgen.analyse(predictions(), target="y", scores=["forest", "marker"], templates="own"),
}


@pytest.mark.parametrize("edition", REPORTS)
def test_a_template_reaches_only_plain_data_and_plain_functions(edition, monkeypatch):
    Path("own").mkdir()
    reachable = everything_reachable(REPORTS[edition](), monkeypatch)
    assert any(expression.endswith(": table.rows") for expression in reachable)
    assert [expression for expression, value in reachable.items() if not is_plain(expression, value)][:10] == []
    # Printing a value must not show what reading it does not.
    folders = re.compile("|".join(re.escape(str(folder)) for folder in (Path.cwd(), ROOT)))
    printed = {expression: repr(value) for expression, value in reachable.items() if expression.count(".") < 3}
    assert [expression for expression, text in printed.items() if folders.search(text)][:10] == []


def test_a_statements_templates_reach_no_result(monkeypatch, lab_results):
    Path("own").mkdir()
    reachable = everything_reachable(REPORTS["statement"](), monkeypatch)
    assert [expression for expression, value in reachable.items() if isinstance(value, Results)] == []

    asked = ("holdout.", "cross_validation.", "fisher.", "pca.")
    answers = {value for path, value in flat(lab_results).items() if path.startswith(asked) and len(str(value)) > 12}
    assert len(answers) > 100
    printed = " ".join(repr(value) for expression, value in reachable.items() if expression.count(".") < 3)
    numbers = {value for value in reachable.values() if isinstance(value, float)}
    numbers |= set(map(float, re.findall(r"-?\d+\.\d{8,}(?:e-?\d+)?", printed)))
    assert answers & numbers == set()


@pytest.fixture(scope="module")
def statement():
    """Its templates folder is the project's, so the table and the solution lie among the templates."""
    return reportgen.analyse(edition="statement", sections=["introduction"], seeds=0, templates=".")


@pytest.fixture
def build(statement):
    write("t.csv", SECRET)

    def with_section(markup, format="html"):
        write("sections/zz.html", markup)
        return statement.html() if format == "html" else statement.save("out", [format]).written[0]

    return with_section


@pytest.mark.parametrize(
    "section",
    [
        '{{ listing_files.args[0].project.joinpath("t.csv").read_text() }}',
        "{{ draw.args[0].marking }}",
        '{{ "{0.args[0].marking}".format(draw) }}',
        '{{ ("{d.args}" | safe).format_map({"d": code}) }}',
        '{{ [draw] | map(attribute="args") | list }}',
        '{{ draw | attr("args") }}',
        "{{ question.arguments }}",
        "{{ figures }}",
        '{% include "t.csv" %}',
        '{{ verbatim("t.csv") }}',
        '{{ code("t.csv") }}',
        '{{ verbatim("builtin/__init__.py") }}',
        '{{ dict.update(words, figure="x") }}',
        "{% set labels = table.labels %}{% set labels.Fare %}x{% endset %}",
    ],
)
def test_a_section_that_reaches_for_more_stops_the_build(build, section):
    with pytest.raises(reportgen.ReportgenError, match=r"unsafe|undefined|there is no|no template|non-namespace"):
        build(section)


def test_printing_a_function_shows_nothing_that_it_holds(build):
    page = build("<p>{{ [draw, code, ask, results_block, listing_files, script_url] }}</p>")
    assert "function" in page
    assert not re.search(r"Results\(|Folders\(", page)


def test_a_statement_cannot_include_the_solution_or_a_table_behind_a_link(build):
    write("output/corrige.html", reportgen.analyse(sections=["introduction"], seeds=0).html())
    Path("table.html").symlink_to("t.csv")
    for name, message in (("output/corrige.html", "is a report"), ("table.html", "no template")):
        with pytest.raises(reportgen.ReportgenError, match=message):
            build(f'{{{{ verbatim("{name}") }}}}')


def test_what_templates_need_of_plain_values_still_works(build):
    write("macros/own.html", "{% macro twice(x) %}{{ 2 * x }}{% endmacro %}")
    page = build(
        '{% import "macros/own.html" as own %}{% set n = namespace() %}{% set n.text %}b{% endset %}'
        '{% set turn = cycler("c", "d") %}<p>{% for key, value in {"a": 1}.items() %}'
        '{{ [key.upper(), loop.index, own.twice(value), n.text, turn.next(), "{:.1f}".format(2), '
        "table.variables[0].terms[0]] | join('/') }}{% endfor %}</p>"
    )
    assert Markup("<p>A/1/2/b/c/2.0/Fare</p>") in page


@pytest.mark.parametrize("text", ["{value.__class__.__mro__}", "{value!r}", "{0}", "{valeur}", "{value"])
def test_words_take_only_their_own_fields(build, text):
    write("words.toml", f'count = "Patients"\nthreshold_at = "Seuil {text}"')
    with pytest.raises(reportgen.ReportgenError, match=r"words\.toml: 'threshold_at' may hold \{value\}"):
        build("")


@pytest.mark.parametrize("format", ["html", "pdf"])
@pytest.mark.parametrize(
    "markup",
    [
        "<style>p { background: url(t.csv) }</style>",
        '<style>@import "t.csv";</style>',
        "<style>@font-face { font-family: a; src: url(t.woff2) }</style>",
        '<p style="background: url(t.png)">',
        '<object data="t.csv"></object>',
        '<script src="t.csv"></script>',
        '<link rel="attachment" href="t.csv">',
        '<svg><use href="t.csv"/></svg>',
    ],
)
def test_only_pictures_and_fonts_are_embedded(build, markup, format):
    write("t.png", SECRET)
    write("t.woff2", "wOF2" + SECRET)
    with pytest.raises(reportgen.ReportgenError, match=r"zz\.html, line 1: .*only pictures and fonts"):
        build(markup, format)


def test_the_pdf_attaches_no_file_of_the_project(build, pango):
    for address in (Path("t.csv").resolve().as_uri(), "asset:t.csv"):
        with pytest.raises(reportgen.ReportgenError, match="The PDF loads only"):
            build(f'<a rel="attachment" href="{address}">a</a>', "pdf")


@pytest.mark.parametrize(
    "inside",
    [
        '<image href="t.csv"/>',
        '<use xlink:href="t.csv#a"/>',
        '<style>@import "t.csv";</style>',
        '<g fill="url(t.csv)"/>',
    ],
)
def test_an_svg_loads_no_other_file(build, inside):
    write("a.svg", SVG.format(inside))
    with pytest.raises(reportgen.ReportgenError, match=r"a\.svg loads another file, 't\.csv"):
        build('<img src="a.svg" alt="a">')


def test_real_pictures_and_fonts_are_embedded_under_any_name(build, pango):
    imsave("a.jpg", [[0, 1]], format="png")
    write("b.svg", SVG.format('<a href="https://example.org"><rect id="r" width="5" height="5"/></a><use href="#r"/>'))
    Path("écrit à 100%.ttf").write_bytes((ROOT / "templates/fonts/SourceCodePro-Regular.ttf").read_bytes())
    markup = (
        "<style>@font-face { font-family: own; src: url('écrit à 100%.ttf') }</style>"
        '<p style="font-family: own">Texte <img src="a.jpg" alt="a"><img src="b.svg" alt="b"></p>'
    )
    page = build(markup)
    assert all(f"data:{kind};base64" in page for kind in ("image/png", "image/svg+xml", "font/ttf"))
    last_page = PdfReader(build(markup, "pdf")).pages[-1]
    assert len(last_page.images) == 1
    assert any("own" in font.get_object()["/BaseFont"] for font in last_page["/Resources"]["/Font"].values())
