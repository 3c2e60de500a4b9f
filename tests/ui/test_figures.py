import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage

from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Ending
from loop_desktop.figures.client import Renderer
from loop_desktop.ui.media import figures
from loop_desktop.ui.timeline.rows.figure import DiagramLayout, DiagramSource, FigureLayout
from loop_desktop.ui.viewers.images import ImageViewer
from tests.samples import reply

pytest.importorskip("merman")
pytest.importorskip("mathra")

FIRST = "a", "text0", 0
GRAPH = "flowchart TD\n  A[Request] --> B[Response]"


def fence(source):
    return f"```mermaid\n{source}\n```"


def wait(reader, condition):
    reader.qtbot.waitUntil(lambda: bool(condition()), timeout=20_000)


def wait_for_rest(reader):
    wait(reader, lambda: reader.screen() and reader.view.media.figures.task.done())


@pytest.fixture
def asked(monkeypatch):
    sources, draw = [], Renderer.draw
    monkeypatch.setattr(Renderer, "draw", lambda self, request: sources.append(request.source) or draw(self, request))
    return sources


def test_a_diagram_is_drawn_copied_restyled_and_opened(read):
    reader = read(reply("a", fence(GRAPH)))
    assert isinstance(reader.drawn(FIRST).layout, DiagramSource)
    wait(reader, lambda: isinstance(reader.drawn(FIRST).layout, DiagramLayout))
    reader.click(reader.button(FIRST))
    assert (reader.clipboard, reader.view.attention.copied) == (GRAPH, {FIRST: True})
    inside = reader.button(FIRST, 1) - QPoint(0, 62)
    assert reader.screen().pixelColor(inside).lightness() > 200
    reader.desktop.prefer(dark=True)
    wait(reader, lambda: reader.screen().pixelColor(inside).lightness() < 80)
    reader.keys("Return")
    viewer = reader.view.findChild(ImageViewer)
    wait(reader, lambda: viewer.shown)
    assert viewer.shown.image.width() > 3 * reader.drawn(FIRST).layout.figure.width


def test_streaming_waits_for_a_pause_and_completion_does_not(read, asked, monkeypatch):
    monkeypatch.setattr(figures, "STREAMING_PAUSE_SECONDS", 1000)
    reader = read(reply("a", "```mermaid\nflowchart TD\n  A[", ending=Ending.OPEN))
    reader.send(Put(reply("a", fence(GRAPH) + "\n", ending=Ending.OPEN)))
    reader.qtbot.wait(50)
    assert asked == []
    reader.send(Put(reply("a", fence(GRAPH) + "\n")))
    wait(reader, lambda: isinstance(reader.drawn(FIRST).layout, DiagramLayout))
    reader.send(Put(reply("a", fence(GRAPH) + "\n\n" + fence(GRAPH))))
    assert isinstance(reader.drawn(("a", "text0", 1)).layout, DiagramLayout)
    assert asked == [GRAPH]


def test_only_a_completed_reply_shows_the_fallback_notice(read, asked):
    text = fence("flowchart TD\n  A[") + "\n\n" + fence(GRAPH) + "\n"
    reader = read(reply("a", text, ending=Ending.OPEN))
    wait(reader, lambda: len(asked) == 2)
    wait_for_rest(reader)
    assert reader.drawn(FIRST).layout.notice == ""
    assert isinstance(reader.drawn(("a", "text0", 1)).layout, DiagramLayout)
    reader.send(Put(reply("a", text)))
    assert reader.drawn(FIRST).layout.notice.startswith("The diagram could not be drawn.")


def test_a_result_for_replaced_text_is_dropped(read):
    reader = read(reply("a", fence(GRAPH)))
    reader.send(Put(reply("a", fence("flowchart TD\n  Other"))))
    wait_for_rest(reader)
    assert reader.drawn(FIRST).layout.figure.speech == "Other"


def test_an_oversized_diagram_stays_source_with_a_notice(read, asked):
    reader = read(reply("a", fence("graph TD\n" + "  A --> B\n" * 5100)))
    assert ("50,000 characters" in reader.texts()[-1], asked) == (True, [])


def test_a_figure_that_arrives_above_keeps_the_readers_line(read):
    reader = read(reply("a", fence(GRAPH) + "\n\n" + "Words.\n\n" * 60))
    reader.keys("Home")
    reader.scroll(60)
    key = "a", "text0", 1
    before, height = reader.places()[key], reader.drawn(FIRST).height
    wait_for_rest(reader)
    assert (reader.places()[key], reader.drawn(FIRST).height > height) == (before, True)


def test_formulas_sit_on_the_baseline_and_are_copied_as_tex(read):
    text = r"HHH $\mathrm{HHH}$ then $\bad$ 😀 end"
    reader = read(reply("a", text + "\n\n$$x^2$$\n\n| $a$ | b |\n|-|-|\n| c | $d^2$ e |"))
    wait_for_rest(reader)
    layout, screen = reader.drawn(FIRST).layout, reader.screen()

    def lowest_ink(word):
        box, start = layout.boxes[0], text.index(word)
        area = reader.view.area_of(FIRST, box.rects_of(start, start + len(word))[-1].translated(box.origin))
        rows = range(area.top(), area.bottom())
        return max(
            y for y in rows for x in range(area.left(), area.right()) if screen.pixelColor(x, y).lightness() < 170
        )

    assert len(layout.boxes[0].insets) == 1
    assert lowest_ink("HHH") == lowest_ink(r"$\mathrm{HHH}$")
    reader.drag(reader.point(FIRST, "HHH", 0.01), reader.point(FIRST, "then", 0.99))
    reader.keys("Ctrl+C")
    assert reader.clipboard == r"HHH $\mathrm{HHH}$ then"
    assert isinstance(reader.drawn("x^2").layout, FigureLayout)
    assert len(reader.drawn("d^2").layout.boxes[0].insets) == 2
    index = reader.view.model().index(reader.view.timeline.rows.index_of(("a", "text0", 1)), 0)
    assert index.data(Qt.ItemDataRole.AccessibleTextRole) == "x squared"


def test_the_png_export_draws_figures(qapp):
    from loop_desktop.timeline.timeline import Timeline
    from loop_desktop.ui.printing.as_png import as_png
    from tests.samples import conversation_of

    drawn, source = (
        QImage.fromData(as_png(Timeline(conversation_of(reply("a", text))), "light", 600))
        for text in (fence(GRAPH), f"```\n{GRAPH}\n```")
    )
    assert drawn.height() > source.height() + 50


def test_the_worker_ends_when_its_chat_is_left(read):
    reader = read(reply("a", "$x$"))
    wait_for_rest(reader)
    process = reader.view.media.figures.renderer.child.process
    read(reply("b", "Another chat"))
    wait(reader, lambda: process.returncode is not None)


def test_a_tall_formula_makes_only_its_own_line_taller(read):
    words = "Some words that wrap. " * 40
    reader = read(reply("a", f"{words}$x$ {words}\n\n{words}$$\\sum_{{i=1}}^n$$ {words}"))
    wait_for_rest(reader)
    plain, tall = (reader.drawn(("a", "text0", n)).layout.boxes[0].height for n in (0, 1))
    assert 15 < tall - plain < 60


def test_powers_and_indexes_leave_the_line_height_alone(read):
    reader = read(reply("a", "Words\n\nWords $x^2 + y_j$"))
    wait_for_rest(reader)
    plain, powers = (reader.drawn(("a", "text0", n)).layout.boxes[0] for n in (0, 1))
    assert (powers.height, len(powers.insets)) == (plain.height, 1)


def test_the_worker_is_gone_once_the_last_window_has_closed(read, qapp):
    reader = read(reply("a", "$x$"))
    wait_for_rest(reader)
    process = reader.view.media.figures.renderer.child.process
    qapp.lastWindowClosed.emit()
    wait(reader, lambda: process.returncode is not None)
