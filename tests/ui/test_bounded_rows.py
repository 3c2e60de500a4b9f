"""Rows cost what is in sight, however much lies behind them."""

import gc
import weakref

from loop_desktop.backends.demo import DemoBackend
from loop_desktop.timeline.rows import Pending
from loop_desktop.ui.timeline.rows.registry import LAYOUTS
from tests.ui.driver import Reader


def test_no_layout_needs_the_cycle_collector(qtbot, window, loop):
    opening = loop.create_task(window.shell.services.chats.add(DemoBackend(pace=0)))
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
