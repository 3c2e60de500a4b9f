"""Fetching history that a backend holds back, under an overlay that moves nothing."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QEvent, QObject, QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.timeline.rows.shapes import FRAME_MS, spinner
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets.plain_text import LineLabel, tooltip

Fetch = Callable[[], Awaitable[None]]


class _Spinner(QWidget):
    def __init__(self, view: TimelineView) -> None:
        super().__init__()
        self._context = view.context
        self.timer = QTimer(self, interval=FRAME_MS)
        self.timer.timeout.connect(self.update)
        self.setFixedSize(QSize(18, 18))

    def paintEvent(self, event: QPaintEvent, /) -> None:
        context = self._context
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            spinner(painter, context.theme["accent"], QPointF(9, 9), 17, context.desktop.now() * context.animates)


class Paging(QFrame):
    def __init__(self, view: TimelineView, load_earlier: Fetch, load_all: Fetch) -> None:
        super().__init__(view.viewport())
        self._view = view
        self._load_earlier = load_earlier
        self._load_all = load_all
        self._conversation = view.timeline.conversation
        self._stream = self._conversation.link.stream
        self._fetching: asyncio.Task[None] | None = None
        self._requests = 0
        self.setObjectName("card")
        self._spinner = _Spinner(view)
        self.label = LineLabel("muted")
        self.retry = QPushButton(tr("Retry"))
        self.retry.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.retry.clicked.connect(self._fetch_earlier)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 6, 12, 6)
        for widget in (self._spinner, self.label, self.retry):
            row.addWidget(widget)
        self.hide()
        view.refreshed.connect(self._follow)
        view.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    async def fetch_all(self) -> None:
        """Fetch all that is left, with progress, or raise `UserError`."""
        await self._fetch(self._load_all)

    def stop(self) -> None:
        if self._fetching:
            self._fetching.cancel()

    def _follow(self) -> None:
        port = self._view.port
        conversation = self._conversation
        if self._stream != conversation.link.stream:
            self._stream = conversation.link.stream
            self._view.delegate.forget()
        if self._requests and (fraction := conversation.loading.fraction) is not None:
            self._say(tr("Loading {percent}%", percent=round(100 * fraction)), failed=False)
        wanted = port.wants_earlier or port.limit == 0
        port.wants_earlier = False
        if not self._requests and self.retry.isVisible() and port.offset > port.height and not self.retry.hasFocus():
            self.hide()
        # After a failure it is for the reader to try again, by the button or by coming back to the top.
        if wanted and conversation.has_earlier and self._view.timeline.start == 0 and self.isHidden():
            self._fetch_earlier()

    def _fetch_earlier(self) -> None:
        async def fetch() -> None:
            was_short = self._view.port.limit == 0
            await self._fetch(self._load_earlier)
            with self._view.changing() as port:
                self._view.timeline.reveal()
                if was_short:
                    port.to_end()
                else:
                    port.settle()

        if self.retry.hasFocus():
            self._view.setFocus()
        self._say(tr("Loading earlier messages…"), failed=False)
        self._fetching = tasks.start(fetch(), lambda problem: self._say(problem, failed=True))

    async def _fetch(self, load: Fetch) -> None:
        self._say(tr("Loading earlier messages…"), failed=False)
        self._count(1)
        try:
            await load()
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        self._requests += change
        self._view.scrolling.stop()
        self._view.port.paused = self._view.surface.paging = self._requests > 0
        if not self._requests:
            self._spinner.timer.stop()
            self.hide()

    def _say(self, words: str, *, failed: bool) -> None:
        if failed:
            announce(self, words)
        elif self._view.context.animates and not self._spinner.timer.isActive():
            self._spinner.timer.start()
        self.label.setText(words)
        self.label.setToolTip(tooltip(words))
        self._spinner.setVisible(not failed)
        self.retry.setVisible(failed)
        self._place()
        self.show()

    def _place(self) -> None:
        room = self._view.viewport().width()
        size = self.sizeHint()
        width = min(size.width(), room - 24)
        bar = self._view.findChild(QWidget, "findBar")
        top = bar.geometry().bottom() + 8 if bar and bar.isVisible() else 10
        self.setGeometry((room - width) // 2, top, width, size.height())
