"""Uses a window as a person would: with real input events, and by looking at what is on screen."""

import asyncio

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.events import Reset
from loop_desktop.ui.base.desktop import Desktop
from loop_desktop.ui.timeline.rows.header import TURN_MS
from tests.cores import SilentBackend, open_backend, served
from tests.samples import NOON

LEFT = Qt.MouseButton.LeftButton


class TestDesktop(Desktop):
    __test__ = False

    def __init__(self):
        super().__init__()
        self.dark = self.still = self.clipboard_refuses = False
        self.time = NOON
        self.opened = []
        self.tray = False

    def has_tray(self):
        return self.tray

    def prefer(self, **preferences):
        vars(self).update(preferences)
        self.changed.emit()

    def prefers_dark(self):
        return self.dark

    def prefers_stillness(self):
        return self.still

    def now(self):
        return self.time

    def copy(self, text):
        return not self.clipboard_refuses and super().copy(text)

    def open_url(self, url):
        self.opened.append(url)
        return True


class Reader:
    def __init__(self, qtbot, window):
        qtbot.waitUntil(lambda: window.page is not None and window.page.is_painted, timeout=20_000)
        self.qtbot, self.window, self.desktop = qtbot, window, window.context.desktop
        self.chat, self.view = window.page.chat, window.page.view
        self.view.setFocus()
        QGuiApplication.clipboard().clear()

    @classmethod
    def showing(cls, qtbot, window, messages, timings=(), events=()):
        backend = SilentBackend()
        for event in (Reset(tuple(messages), tuple(timings)), *events):
            backend.conversation.apply(event)
        opening = asyncio.ensure_future(open_backend(window.shell.core, backend))
        qtbot.waitUntil(opening.done, timeout=20_000)
        window.pages.show_chat(opening.result())
        return cls(qtbot, window)

    @property
    def clipboard(self):
        return QGuiApplication.clipboard().text()

    def send(self, *events):
        for event in events:
            served(self.chat).conversation.apply(event)
            self.chat.apply(event)
        self.view.settle()
        QApplication.processEvents()

    def texts(self):
        return [text for placed in self.view.port.placed if (text := placed.row.text())]

    def places(self):
        return {placed.row.key: placed.y for placed in self.view.port.placed}

    def first_visible_row(self):
        return next(iter(self.places().items()))

    def drawn(self, text):
        """Return the first row in sight whose text holds `text`, or that has this key."""
        rows = self.view.drawn
        return rows[text] if isinstance(text, tuple) else next(d for d in rows.values() if text in d.layout.row.text())

    def focused_text(self):
        return self.view.navigation.focused_layout().row.text()

    def point(self, text, word=None, at=0.5):
        """Return a point on a row, or that far across a word in it."""
        drawn = self.drawn(text)
        layout, corner = drawn.layout, QPointF(self.view.left, drawn.y)
        if word is None:
            return (corner + QPointF(layout.ring().left() + 50, layout.ring().center().y())).toPoint()
        start = layout.row.text().index(word)
        box = next(box for box in layout.boxes if box.base <= start < box.base + len(box.text))
        area = box.rects_of(start, start + len(word))[0].translated(box.origin + corner)
        return QPointF(area.left() + at * area.width(), area.center().y()).toPoint()

    def button(self, text, number=0):
        drawn = self.drawn(text)
        return self.view.area_of(drawn.layout.row.key, drawn.layout.targets[number].rects[0]).center()

    def hover(self, point):
        QTest.mouseMove(self.view.viewport(), point + QPoint(0, 1))
        QTest.mouseMove(self.view.viewport(), point)
        QApplication.processEvents()

    def click(self, point, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mouseClick(self.view.viewport(), LEFT, modifier, point)

    def drag(self, start, end, release=True):
        QTest.mousePress(self.view.viewport(), LEFT, pos=start)
        QTest.mouseMove(self.view.viewport(), (start + end) / 2)
        QTest.mouseMove(self.view.viewport(), end)
        if release:
            QTest.mouseRelease(self.view.viewport(), LEFT, pos=end)

    def keys(self, keys):
        """Press keys such as `j Shift+G Ctrl+C` in whatever has focus."""
        for name in keys.split():
            key = QKeySequence(name)[0]
            QTest.keyClick(QApplication.focusWidget(), key.key(), key.keyboardModifiers())
        self.rest()

    def scroll(self, dy, dx=0, at=None):
        """Move two fingers on a touchpad; positive is down or right."""
        self._wheel(at, QPoint(-dx, -dy), QPoint(-dx, -dy), Qt.ScrollPhase.ScrollUpdate)

    def notch(self, count, at=None):
        self._wheel(at, QPoint(), QPoint(0, -120 * count), Qt.ScrollPhase.NoScrollPhase)

    def rest(self):
        if self.view.attention.toggled[1] == self.desktop.time:
            self.desktop.time += TURN_MS
        self.qtbot.waitUntil(lambda: not self.view.scrolling.is_gliding)

    def resize(self, width, height):
        self.window.resize(width, height)
        QApplication.processEvents()

    def screen(self, area=None):
        """Return the pixels that really are on screen, so that a missing repaint shows."""
        QApplication.processEvents()
        viewport = self.view.viewport()
        area = (area or viewport.rect()).translated(viewport.mapTo(self.window, QPoint()))
        return self.window.screen().grabWindow(self.window.winId(), *area.getRect()).toImage()

    def _wheel(self, at, pixels, angle, phase):
        viewport, none = self.view.viewport(), Qt.KeyboardModifier.NoModifier
        at = QPointF(at or QPoint(4, 4))
        event = QWheelEvent(at, viewport.mapToGlobal(at), pixels, angle, Qt.MouseButton.NoButton, none, phase, False)
        QApplication.sendEvent(viewport, event)
