import asyncio
import json
import sys
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QColor, QImage

from loop_desktop.figures.client import Renderer
from loop_desktop.figures.wire import MOST_PIXELS, FigureRequest
from loop_desktop.figures.worker import draw
from loop_desktop.host.colours import COLOURS
from tests.shared_data import shared

diagrams = pytest.importorskip("loop_desktop.figures.diagrams")
formulas = pytest.importorskip("loop_desktop.figures.formulas")
svg = pytest.importorskip("loop_desktop.figures.svg")
pytestmark = pytest.mark.usefixtures("qapp")

GRAPH = "flowchart LR\n A[Request] --> B[Response]"


def request(source, kind="diagram", dark=False, scale=1.0):
    return FigureRequest(kind, source, dark, "#18181b", ("DejaVu Sans",), 14, scale)


def failures(name, kind):
    examples = [json.loads(line) for line in shared(f"{name}/examples.jsonl").read_bytes().splitlines()]
    return [each["name"] for each in examples if not draw(request(each["source"], kind, scale=0.5)).png], len(examples)


def test_the_example_diagrams_are_drawn():
    assert failures("mermaid", "diagram")[0] == []


def test_most_example_formulas_and_all_from_chats_are_drawn():
    failed, count = failures("math", "display")
    assert len(failed) <= 0.1 * count
    assert not [name for name in failed if name.startswith("chat-")]


def test_each_chinese_character_is_drawn_in_its_own_place():
    assert draw(request("x_甲^乙", "inline")).png == draw(request("x^乙_甲", "inline")).png
    assert draw(request("x_甲^乙", "inline")).png != draw(request("x_乙^甲", "inline")).png


def picture(tex):
    figure = draw(request(tex, "display"))
    assert not figure.problem
    return figure


def test_a_size_command_scales_the_rest_of_its_group_or_cell():
    assert picture(r"\Huge xyz").width > 2 * picture("xyz").width - 8
    assert picture(r"\large\LaTeX").width > picture(r"\text{\LaTeX}").width
    matrix = r"\begin{matrix}%s & b\end{matrix}"
    assert picture(matrix % r"\Huge a").png == picture(matrix % r"{\Huge a}").png
    assert picture(r"\large a {\small b}").png


@pytest.mark.parametrize(
    ("tex", "same"),
    [
        (r"\text{a--b---c}", r"\text{a–b—c}"),
        (r"\textbf{a1}\texttt{a--}\textit{h}", r"\text{𝐚𝟏}\text{𝚊-{-}}\text{ℎ}"),
        (r"\mathbb{1} + \mathbf{0} + \textbf{Größe}", r"\text{𝟙} + \text{𝟎} + \text{Größe}"),
        (r"\tag{$\ast$} a=b", r"a=b\qquad\text{($\ast$)}"),
    ],
)
def test_text_in_a_formula_has_its_font_dashes_and_place(tex, same):
    assert picture(tex).png == picture(same).png


def test_styled_text_is_spoken_as_plain_letters():
    assert picture(r"\textbf{loss}").speech == "loss"


def test_a_column_rule_crosses_a_horizontal_one():
    image = QImage.fromData(draw(request(r"\begin{array}{c|c}1&2\\\hline 3&4\end{array}", "display", scale=3.0)).png)
    assert all(image.pixelColor(image.width() // 2, image.height() * n // 10).alpha() > 99 for n in range(2, 9))


@pytest.mark.parametrize("tex", [r"\frac{a}{", r"\nosuchcommand", r"\def\a{\a\a}\a", r"\rule{9999em}{9999em}"])
def test_a_broken_formula_is_not_guessed_at(tex):
    assert draw(request(tex, "display")).problem


@pytest.mark.parametrize(
    "settings",
    [
        '%%{init: {"theme": "forest", "securityLevel": "loose", "themeCSS": "rect{fill:red}"}}%%\n',
        "---\nconfig:\n  theme: dark\n  themeVariables:\n    primaryColor: '#f00'\n---\n",
    ],
)
def test_a_diagram_cannot_change_the_theme(settings):
    assert draw(request(settings + GRAPH)).png == draw(request(GRAPH)).png


def test_links_and_file_references_are_removed():
    linked = ElementTree.tostring(diagrams.diagram_svg(request(GRAPH + '\n click A "https://example.com/x"')))
    assert b"example.com" not in linked
    dirty = '<svg><image href="a.png"/><use href="a.svg#a"/><g fill="url(a.svg)"/><style>@import "a.css";</style></svg>'
    assert b"a." not in ElementTree.tostring(svg.cleaned(dirty))


@pytest.mark.parametrize(("fill", "dark"), [("#e1f5fe", True), ("#102040", False)])
def test_labels_stay_readable_on_the_authors_fill(fill, dark):
    root = diagrams.diagram_svg(request(f"flowchart LR\n A[Label]\n style A fill:{fill}", dark=dark))
    (label,) = root.iter("text")
    assert svg.contrast(svg.colour(label.get("style").rpartition("fill:")[2]), QColor(fill)) >= 4.5


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("source", ["flowchart LR\n WWWWWW", "stateDiagram-v2\n WWWWWW", "classDiagram\n class WWWWWW"])
def test_boxes_and_their_labels_take_our_colours(source, dark):
    image = QImage.fromData(draw(request(source, dark=dark, scale=2.0)).png)
    drawn = {image.pixelColor(x, y).name() for x in range(0, image.width(), 2) for y in range(0, image.height(), 2)}
    assert {COLOURS["user"][dark], COLOURS["ink"][dark]} <= drawn


def test_limits_on_edges_and_pixels_hold():
    assert draw(request("graph TD\n" + "A-->B\n" * 501)).problem == "edges"
    assert draw(request("graph TD\n" + "A-->B\n" * 3)).png
    size = QImage.fromData(draw(request(GRAPH, scale=100.0)).png).size()
    assert 0.9 * MOST_PIXELS < size.width() * size.height() < 1.01 * MOST_PIXELS


@pytest.mark.parametrize(("fault", "problem"), [("time.sleep(60)", "time"), ("os._exit(3)", "crash")])
def test_a_hang_or_crash_costs_one_figure(fault, problem):
    worker = f"""import os, time
from loop_desktop.figures import worker, wire
worker.draw = lambda request: {fault} if request.source == "bad" else wire.Figure(speech=request.source)
worker.serve()"""

    async def run():
        renderer = Renderer([sys.executable, "-c", worker], deadline=4)
        assert (await renderer.draw(request("x" * 50_001))).problem == "length"
        assert renderer.child is None
        figures = await asyncio.gather(*(renderer.draw(request(source)) for source in ("bad", "good")))
        await renderer.close()
        return [figure.problem or figure.speech for figure in figures]

    assert asyncio.run(run()) == [problem, "good"]
