"""What every panel is made with, and a teacher's own figures."""

import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from markupsafe import Markup
from matplotlib import pyplot, ticker
from matplotlib.font_manager import fontManager

from reportgen.render.figures.canvas import HALF, WIDE, Canvas, series_style
from reportgen.render.figures.drawing import Drawing, parse_svg, read_style
from reportgen.render.figures.own import own_svg, teacher_figure_style
from reportgen.render.figures.style import house_style
from reportgen.render.figures.wrapping import measure


@pytest.fixture
def canvas():
    with house_style():
        yield Canvas({}, WIDE)


def texts(svg):
    """Each text and its element. Narrow spaces are written _."""
    return [("".join(text.itertext()).replace("\u202f", "_"), text) for text in parse_svg(svg).iter("text")]


def words(svg):
    return [text for text, _ in texts(svg)]


def frame_of(svg):
    """Left, top, right and bottom."""
    path = parse_svg(svg).find(".//*[@id='frame']/path").get("d").split()
    x, y = np.array([word for word in path if not word.isalpha()], dtype=float).reshape(-1, 2).T
    return x.min(), y.min(), x.max(), y.max()


@pytest.mark.parametrize(
    ("limits", "scale", "options", "expected"),
    [
        ((0, 1), "linear", {}, "0,0 0,2 0,4 0,6 0,8 1,0"),
        ((-0.31, 0.12), "linear", {}, "−0,3 −0,2 −0,1 0,0 0,1"),
        ((0, 2.5), "linear", {"whole": "x"}, "0 1 2"),
        ((0, 3e4), "linear", {}, "0 5_000 10_000 15_000 20_000 25_000 30_000"),
        ((0, 1), "linear", {"percent": "x"}, "0_% 20_% 40_% 60_% 80_% 100_%"),
        ((0, 0.0042), "linear", {"percent": "x"}, "0,0_% 0,1_% 0,2_% 0,3_% 0,4_%"),
        ((0.2, 12), "log", {}, "0,2 0,5 1 2 5 10"),
        ((0.88, 1.32), "log", {}, "0,9 1 1,1 1,2 1,3"),
        ((0.003, 400), "log", {}, "0,01 0,1 1 10 100"),
        ((3e-5, 5e4), "log", {}, "0,0001 0,01 1 100 10_000"),
    ],
)
def test_ticks_are_round_and_french(canvas, limits, scale, options, expected):
    canvas.axes.set(xscale=scale, xlim=limits)
    assert words(canvas.finish(y_names={}, **options)) == expected.split()


@pytest.mark.parametrize("limits", [(1e-300, 1e300), (0.3, 1.8), (0.9999, 1.0002), (0.04, 9), (0.6, 3000)])
def test_an_axis_of_ratios_shows_1(canvas, limits):
    canvas.axes.set(xscale="log", xlim=limits)
    assert "1" in words(canvas.finish(y_names={}))


def test_words_stand_where_their_values_are(canvas):
    canvas.axes.set(xscale="log", xlim=(0.1, 10), ylim=(2, 0))
    svg = canvas.finish("across", "up", y_names={0: "first", 1: "second"})
    (left, top, right, bottom), at = frame_of(svg), dict(texts(svg))
    assert float(at["1"].get("x")) == pytest.approx((left + right) / 2, abs=0.1)
    assert float(at["2"].get("x")) == pytest.approx(left + (right - left) * 0.6505, abs=0.1)
    assert float(at["first"].get("y")) == pytest.approx(top, abs=4)
    assert float(at["second"].get("y")) == pytest.approx((top + bottom) / 2, abs=4)
    assert float(at["across"].get("y")) > float(at["1"].get("y")) > bottom
    assert float(at["up"].get("x")) < left - measure("second")
    assert at["up"].get("transform").startswith("rotate(-90")


@pytest.mark.parametrize("height", [1, 0.2, 3])
def test_equal_aspect_gives_both_axes_one_scale(canvas, height):
    canvas.axes.set(xlim=(0, 1), ylim=(0, height), aspect="equal")
    left, top, right, bottom = frame_of(canvas.finish("x", "y"))
    assert (bottom - top) / (right - left) == pytest.approx(height, rel=0.001)


@pytest.mark.parametrize("name", ["_s", "$modèle$ <b>", "W" * 300])
@pytest.mark.parametrize("width", [HALF, WIDE])
def test_twelve_series_differ_and_no_words_overlap_or_leave_the_panel(name, width):
    with house_style():
        canvas = Canvas({}, width)
        for index in range(12):
            canvas.key(canvas.axes.plot([0, 1e7], [0, index], **series_style(index))[0], f"{name}{index}")
        svg = canvas.finish(name, y_names={1: name, 5: "b"})
    styles = [read_style(path) for path in parse_svg(svg).iter("path") if not path.get("clip-path")]
    samples = [style for style in styles if style.get("stroke-width") == "1.5"]
    assert len({sample["stroke"] for sample in samples}) == 12
    assert len({sample.get("stroke-dasharray") for sample in samples}) == 6
    legend = "".join(text.text for _, text in texts(svg) if read_style(text)["text-anchor"] == "start")
    assert re.findall(r"\d+", legend) == list(map(str, range(12)))

    lines = {}
    for _, text in texts(svg):
        length = measure(text.text)
        start = float(text.get("x")) - length * {"start": 0, "middle": 0.5, "end": 1}[read_style(text)["text-anchor"]]
        lines.setdefault(text.get("y"), []).extend([start, start + length])
    for edges in lines.values():
        assert [0, *edges, width + 0.1] == sorted([0, *edges, width + 0.1])


def test_in_the_page_a_panel_has_its_own_ids_and_leaves_users_words_alone(canvas):
    name = 'url(#a) id="b" #2c3e50 <g/> 1.23456'
    canvas.key(canvas.axes.plot([0, 1], "o-", color="#2c3e50")[0], name)
    inline = Drawing.from_svg(canvas.finish()).inline(7, Markup("a &amp; &#34;b&#34;"))
    root = ElementTree.fromstring(inline)
    ids = {element.get("id") for element in root.iter()} - {None}
    assert root.get("aria-label") == 'a & "b"'
    assert name in words(inline)
    assert all(each.startswith("p7-") for each in ids)
    assert {use.get("href")[1:] for use in root.iter("use")} | {"p7-frame"} < ids
    assert {path.get("clip-path")[5:-1] for path in root.iterfind(".//*[@clip-path]")} < ids
    assert "stroke: var(--ink, #2c3e50)" in inline
    assert root.find(".//style") is None


def test_a_teachers_pyplot_figure_gets_french_ticks_and_the_reports_font():
    with teacher_figure_style():
        figure, ((plain, shares), (ratios, names)) = pyplot.subplots(2, 2, figsize=(12, 9))
        plain.plot([2000, 2020], [-0.5, 0.5])
        shares.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=1))
        ratios.semilogy([0.02, 3000])
        names.set_xticks([0, 1], ["v1.5", "b"])
        pyplot.colorbar(names.imshow([[0, 25000]]))
        pyplot.tight_layout()
    drawing = Drawing.from_svg(own_svg(figure))
    assert {"−0,4", "2010", "100,0_%", "0,1", "1_000", "25_000", "v1.5"} <= set(words(drawing.svg))
    assert [word for word in words(drawing.svg) if "." in word] == ["v1.5"]
    assert {read_style(text)["font-family"] for _, text in texts(drawing.svg)} == {"'Source Sans 3'"}
    assert drawing.share == 100


def test_a_teachers_large_cloud_stays_light():
    with teacher_figure_style():
        pyplot.scatter(*np.random.default_rng(0).normal(size=(2, 20_000)))
        svg = own_svg(pyplot.gcf())
    assert len(svg) < 300_000


def test_the_callers_matplotlib_neither_changes_our_figures_nor_is_changed():
    def draw():
        with teacher_figure_style():
            pyplot.plot([0, 1])
            return own_svg(pyplot.gcf())

    expected, fonts = draw(), list(fontManager.ttflist)
    with matplotlib.rc_context({"lines.linewidth": 9, "font.family": "serif"}):
        callers = pyplot.figure()
        settings = dict(matplotlib.rcParams)
        assert draw() == expected
        assert dict(matplotlib.rcParams) == settings
        assert (pyplot.get_fignums(), pyplot.gcf(), callers.axes) == ([callers.number], callers, [])
        pyplot.close(callers)
    assert fontManager.ttflist == fonts
