"""Formulas, in a sentence and displayed."""

import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import ziamath
from fontTools.pens.statisticsPen import StatisticsPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import parse_path
from fontTools.ttLib import TTFont

import reportgen
from reportgen.render.folders import SHIPPED
from reportgen.render.markup import formulas, mathml
from reportgen.render.markup.tree import find_body, parse, serialised
from reportgen.render.markup.typography import plain_text
from reportgen.render.mistakes import Mistake
from reportgen.render.page import Renderer


def drawn(html):
    body = find_body(parse(html))
    formulas.draw_formulas(body)
    return body


@pytest.mark.parametrize(
    ("latex", "shown", "read"),
    [
        ("v", "𝑣", "v"),
        ("h", "ℎ", "h"),
        (r"S_\mathrm{W} v", "𝑆<sub>W</sub>𝑣", "S_W v"),
        (r"(\mu_1 - \mu_2)^\mathrm{T}", "(𝜇<sub>1</sub> − 𝜇<sub>2</sub>)<sup>T</sup>", "(μ_1 − μ_2)^T"),
        ("p < 0,05", "𝑝 &lt; 0,05", "p < 0,05"),
        ("f'", "𝑓′", "f^′"),
        ("x = -1", "𝑥 = −1", "x = −1"),
        ("e^{a+b}", "𝑒<sup>𝑎+𝑏</sup>", "e^(a + b)"),
        (r"\ln x + \ln(y)", "ln 𝑥 + ln(𝑦)", "ln x + ln(y)"),
        ("5\u202f% + a", "5 % + 𝑎", "5 % + a"),
    ],
)
def test_a_formula_that_fits_a_line_is_text(latex, shown, read):
    span = drawn(f"<p><math>{latex}</math></p>").css_first(".math")
    assert (re.sub(r"\s", " ", span.inner_html), span.attrs["aria-label"]) == (shown, read)


def test_the_shipped_font_has_every_character_that_text_may_use():
    for name in ("STIXTwoMath-Subset.ttf", "STIXTwoMath-Subset.ttf.woff2"):
        assert set(map(chr, TTFont(SHIPPED / "fonts" / name).getBestCmap())) >= mathml.IN_FONT


def test_text_and_pictures_have_the_same_letters():
    ours = TTFont(SHIPPED / "fonts" / "STIXTwoMath-Subset.ttf")
    theirs = TTFont(Path(ziamath.__file__).parent / "fonts" / "STIXTwoMath-Regular.ttf")
    outlines = [font["glyf"][font.getBestCmap()[ord("𝑣")]].coordinates for font in (ours, theirs)]
    assert outlines[0] == outlines[1]


def test_any_other_is_a_picture_on_the_baseline_that_keeps_its_punctuation():
    span = drawn(r'<p>Soit (<math alt="y tilde">\tilde{y}</math>), puis</p>').css_first(".math")
    picture = span.css_first("img")
    assert (span.text(), picture.attrs["alt"], span.parent.text()) == ("(),", "y tilde", "Soit (), puis")
    # In STIX Two Math, the tail of an italic y goes 0.22 em below the baseline. The picture has a margin of one pixel.
    assert float(re.search(r"vertical-align: (.*)em", picture.attrs["style"])[1]) == pytest.approx(
        -0.22 - 0.075, abs=0.02
    )
    assert unquote(picture.attrs["src"]).startswith("data:image/svg+xml,<svg")


@pytest.mark.parametrize("latex", [r"\frac{a", r"\frac{a}", "a}", "x^", r"\alhpa", ""])
@pytest.mark.parametrize("attributes", ["", ' display="block" alt="a"'])
def test_invalid_latex_is_refused(latex, attributes):
    with pytest.raises(Mistake, match="LaTeX"):
        drawn(f"<p><math{attributes}>{latex}</math></p>")


def test_a_character_that_the_font_lacks_is_named():
    with pytest.raises(Mistake, match="has no '漢'"):
        drawn(r"<p><math>\text{漢}</math></p>")


@pytest.mark.parametrize(("length", "points"), [("1cm", 28.45), ("20pt", 20), ("5mm", 14.23), ("0.5in", 36.14)])
def test_a_length_is_true_beside_text_of_ten_points(length, points):
    wide, narrow = (formulas.draw_pictures(rf"a\hspace{{{each}}}b", True)[0].width for each in (length, "0pt"))
    assert 10 * (wide - narrow) == pytest.approx(points, abs=0.05)


def test_a_very_wide_formula_is_cut_between_its_terms():
    terms = [rf"\frac{{a_{{{n}}} + 1}}{{2}} \left( x - {n} \right)^{{-1}}" for n in range(12)]
    pictures = drawn(f'<math display="block">y = {" + ".join(terms)}</math>').css("img")
    widths = [float(re.search(r"width: (.*?)em", each.attrs["style"])[1]) for each in pictures]
    assert sum(widths) > 60
    assert max(widths) < 22  # a phone's line
    assert all(each.attrs["alt"].startswith("+") for each in pictures[1:])
    assert re.findall(r"a_(\d+)", " ".join(each.attrs["alt"] for each in pictures)) == list(map(str, range(12)))


def test_the_formulas_that_are_drawn_ahead_are_the_ones_that_the_page_needs():
    build = reportgen.analyse(seeds=0)._build
    formulas.draw_pictures.cache_clear()
    renderer = Renderer(build.settings)
    renderer.warm_up()
    ahead = formulas.draw_pictures.cache_info().misses
    renderer.text(build.document, "pdf", ())
    assert formulas.draw_pictures.cache_info().hits >= ahead > 5


def test_mathml_is_left_alone():
    assert serialised(drawn("<math><mi>x</mi></math>")) == "<math><mi>x</mi></math>"


def test_a_formula_goes_where_markup_cannot():
    html = r"<p>Que vaut <math>\frac{a + b}{2}</math> ?</p>"
    assert plain_text(html) == "Que vaut (a + b)/2\u202f?"
    body = find_body(parse(html))
    formulas.delimit_formulas(body)
    assert body.text() == r"Que vaut \(\frac{a + b}{2}\) ?"


@pytest.mark.parametrize("latex", [r"\frac{ {a} }{b} = 0{,}5", r"a \\ b", r"\left( \sum_{k=1}^{n} x \right)^{2}"])
def test_taking_out_rows_keeps_fractions_commas_lines_and_brackets(latex, monkeypatch):
    quick = formulas.draw_pictures.__wrapped__(latex, True)
    monkeypatch.setattr(formulas, "unnest", lambda _: None)
    assert quick == formulas.draw_pictures.__wrapped__(latex, True)


def ink(drawing):
    """For each colour, the area that its outlines cover and their centre."""
    pens = {}
    for element in drawing:
        for path in element.iter("path"):
            scale = float(path.get("transform", "scale(1)").strip("scale()"))
            pen = pens.setdefault(element.get("fill"), StatisticsPen())
            parse_path(path.get("d"), TransformPen(pen, (scale, 0, 0, scale, 0, 0)))
    return {colour: (pen.area, pen.meanX, pen.meanY) for colour, pen in pens.items()}


@pytest.mark.parametrize(
    "latex",
    [
        r"\tilde{s}_j^2 = \sum_{x \in C_j} f(x) \text{ si } \phantom{a} j > 0",
        r"\left( \begin{matrix} a \\ b \\ c \\ d \\ e \end{matrix} \right) \sqrt{\frac{1}{n}}",  # made of several parts
        r"a + {\color{red} b}",
    ],
)
def test_a_picture_has_the_ink_of_ziamaths_own_outlines(latex, monkeypatch):
    url = formulas.draw_pictures(latex, True)[0].url
    merged = ElementTree.fromstring(re.sub(' xmlns=".*?"', "", unquote(url.partition(",")[2])))
    monkeypatch.setattr(ziamath.config, "svg2", False)
    source = ElementTree.fromstring(ziamath.tex.tex2mml(latex, inline=False))
    source.set("mathcolor", formulas.INK)
    expected = ink(ziamath.Math(source, size=formulas.FONT_SIZE).svgxml())
    assert ink(merged) == {colour: pytest.approx(values, rel=0.01, abs=0.04) for colour, values in expected.items()}
