"""Whatever is done to the whole window while agents stream, nothing raises and no chat is harmed."""

import gc
import random

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.messages import source_text
from loop_desktop.conversation.state import Prompt
from loop_desktop.ui.base.translations import use_language
from tests.fake_agent import streamed
from tests.ui.driver import LEFT

KEYS = "j k ] [ Space PgUp g Shift+G Right Right Left e Shift+E t Shift+F Ctrl+B Ctrl+Tab Ctrl+F Ctrl+= Ctrl+0"
# Esc twice in a row would stop the turn.
PRESSES = [*KEYS.split(), "Esc k"]


@pytest.mark.parametrize("seed", range(2))
def test_random_keys_clicks_resizes_switches_and_languages_during_streaming(user, seed, request):
    request.addfinalizer(lambda: use_language("en"))
    rng = random.Random(seed)
    # The first window is the fixture's, and must not be replaced.
    user.restart()
    chats = []
    for _ in range(2):
        chats.append(user.begin())
        user.finish(user.chat.send_prompt(Prompt("print 600 700\ncalls 150 4\nstream 300 4")))

    def click():
        viewport = user.view.viewport()
        QTest.mouseClick(viewport, LEFT, pos=QPoint(rng.randrange(viewport.width()), rng.randrange(viewport.height())))

    def change_language():
        use_language(rng.choice(["en", "zh_CN"]))
        user.window = user.window.successor()
        gc.collect(1)

    actions = [
        *[lambda: user.keys(rng.choice(PRESSES))] * 8,
        *[click] * 4,
        *[lambda: user.window.resize(rng.randrange(420, 1300), rng.randrange(400, 900))] * 2,
        *[lambda: user.window.pages.show_chat(rng.choice(chats))] * 2,
    ]
    for step in range(120):
        while floating := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            floating.close()
        user.focus(user.window)
        user.view.setFocus()
        if step % 40 == 20:
            change_language()
        else:
            rng.choice(actions)()
        QTest.qWait(5)
    user.until(lambda: not any(chat.conversation.running for chat in chats))
    assert [source_text(chat.conversation.messages[-1]) for chat in chats] == [streamed(300)] * 2
