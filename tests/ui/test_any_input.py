"""Whatever is pressed, and wherever, nothing raises and the view never goes blank."""

import random

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.backends.demo import DemoBackend
from tests.cores import open_backend
from tests.ui.driver import LEFT, Reader

KEYS = "j j j k k ] [ Space PgUp g Shift+G Return Right Right Left y Shift+Y t Shift+F Ctrl+A Ctrl+C Ctrl+Shift+C Esc"


@pytest.mark.parametrize("seed", range(3))
def test_random_use_of_the_sample_while_it_streams(qtbot, window, loop, seed):
    rng, opening = random.Random(seed), loop.create_task(open_backend(window.shell.core, DemoBackend(pace=0.1)))
    qtbot.waitUntil(opening.done)
    window.pages.show_chat(opening.result())
    chat = Reader(qtbot, window)
    chat.desktop.prefer(still=True)

    def somewhere():
        return QPoint(rng.randrange(chat.view.width() - 50), rng.randrange(chat.view.height()))

    actions = [
        *[lambda: chat.keys(rng.choice(KEYS.split()))] * 8,
        lambda: chat.keys("Tab"),
        lambda: chat.click(somewhere()),
        lambda: QTest.mouseDClick(chat.view.viewport(), LEFT, pos=somewhere()),
        lambda: chat.drag(somewhere(), somewhere()),
        lambda: chat.scroll(rng.randrange(-900, 900), rng.choice([0, 1000]), somewhere()),
        lambda: chat.resize(rng.randrange(420, 1300), rng.randrange(400, 900)),
        lambda: chat.desktop.prefer(dark=rng.random() < 0.5),
        lambda: window.page.reading.find_text(rng.choice(["retr", "503", "✓"]), "prompt"),
    ]
    for _ in range(250):
        while dialog := QApplication.activeModalWidget():
            dialog.close()
        window.activateWindow()
        chat.view.setFocus()
        qtbot.waitUntil(lambda: QApplication.focusWidget() is not None)
        rng.choice(actions)()
        QApplication.processEvents()
        assert chat.view.drawn
