"""Rows cost what is in sight, however much lies behind them."""

import gc
import re
import weakref
from itertools import pairwise

import pytest
import shiboken6
from PySide6.QtWidgets import QWidget

from loop_desktop.backends.demo import DemoBackend
from loop_desktop.conversation.events import PutCall
from loop_desktop.conversation.messages import ToolCall, ToolKind, ToolResult, ToolStatus
from loop_desktop.conversation.output import grown
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import ReadingPlace
from loop_desktop.timeline import viewport
from loop_desktop.timeline.rows import Key, PanelsRow, Pending
from loop_desktop.ui.reading.finder import Finder
from loop_desktop.ui.timeline.rows.registry import LAYOUTS
from loop_desktop.ui.timeline.view import TimelineView
from tests.cores import open_backend
from tests.fake_agent import printed
from tests.samples import prompt, reply
from tests.ui.driver import Reader


def test_no_layout_needs_the_cycle_collector(qtbot, window, loop):
    opening = loop.create_task(open_backend(window.shell.core, DemoBackend(pace=0)))
    qtbot.waitUntil(lambda: opening.done() and not opening.result().conversation.running)
    window.pages.show_chat(opening.result())
    view = Reader(qtbot, window).view
    view.timeline.display.all_tools = True
    view.timeline.set_thinking(True)
    rows = [row for row in view.timeline.all_rows() if not isinstance(row, Pending)]
    assert len({type(row) for row in rows}) > 15
    gc.disable()
    try:
        layouts = [weakref.ref(LAYOUTS[type(row)](row, view.delegate.frame)) for row in rows]
        assert {type(layout()).__name__ for layout in layouts if layout()} == set()
    finally:
        gc.enable()


def command(output, status=ToolStatus.RUNNING):
    return PutCall("a", ToolCall("c", "bash", ToolKind.COMMAND, "serve", {}, status, output))


def test_a_panel_opened_on_megabytes_of_live_output_reaches_its_end_and_stays_there(qtbot, read):
    output = grown(ToolResult("c"), printed(8000))
    chat = read(prompt("q", "Serve"), events=[command(output)])
    chat.view.toggle(Key("a", "batch", "c"))

    def last_line():
        layout = next(drawn.layout for drawn in chat.view.drawn.values() if isinstance(drawn.layout.row, PanelsRow))
        return layout.boxes[-1].text.rpartition("\n")[2]

    qtbot.waitUntil(lambda: last_line().startswith("✓ 000399.199"), timeout=20_000)
    chat.send(command(grown(output, "Ready 🚀\n")))
    assert last_line() == "Ready 🚀"


def test_a_selection_in_a_giant_cell_copies_the_words_under_it(read):
    words = " ".join(f"w{n}" for n in range(4000))
    chat = read(reply("a", f"| a | b | c |\n|-|-|-|\n| one | {words} | after |"))
    chat.drag(chat.point("w3990", "w3990", at=0.01), chat.point("w3990", "w3992", at=0.99))
    chat.keys("Ctrl+C")
    assert chat.clipboard == "w3990 w3991 w3992"
    chat.keys("Ctrl+A Ctrl+C")
    assert chat.clipboard.endswith(f"a\tb\tc\none\t{words}\tafter")


def test_a_view_that_has_the_focus_can_be_destroyed(qtbot, context):
    frame = QWidget()
    view = TimelineView(context, Conversation(), frame)
    with qtbot.waitActive(frame):
        frame.show()
        frame.activateWindow()
    view.setFocus()
    with qtbot.captureExceptions() as raised:
        shiboken6.invalidate(view.verticalScrollBar())
        shiboken6.delete(frame)
    assert raised == []


def test_home_reaches_and_focuses_the_start_of_a_huge_chat_in_steps(qtbot, read, monkeypatch):
    monkeypatch.setattr(viewport, "REVEALED_AT_ONCE", 30)
    chat = read(*(message for n in range(100) for message in (prompt(f"q{n}", f"Ask {n}"), reply(f"a{n}", "Said"))))
    chat.keys("Home End")
    qtbot.wait(50)
    assert "Ask 99" in chat.texts()
    chat.keys("Home")
    assert chat.view.timeline.start > 0
    qtbot.waitUntil(lambda: "Ask 0" in chat.texts())
    assert chat.focused_text() == "Ask 0"


@pytest.mark.parametrize("way", ["message", "place", "find"])
def test_a_jump_far_up_a_huge_chat_is_made_in_steps(qtbot, read, monkeypatch, way):
    monkeypatch.setattr(viewport, "REVEALED_AT_ONCE", 10)
    chat = read(*(message for n in range(100) for message in (prompt(f"q{n}", f"Ask {n}."), reply(f"a{n}", "Said"))))
    view = chat.view
    starts = [view.timeline.start]
    view.refreshed.connect(lambda: starts.append(view.timeline.start))
    if way == "message":
        view.show_message("q7")
    elif way == "place":
        view.restore(ReadingPlace("q7"))
    else:
        Finder(view).find(re.compile(r"Ask 7\."))
    qtbot.waitUntil(lambda: "Ask 7." in chat.texts())
    assert max(earlier - later for earlier, later in pairwise(starts)) <= 24
    if way != "place":
        assert chat.focused_text() == "Ask 7."
