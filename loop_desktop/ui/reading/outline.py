"""A chat's prompts as a rail of ticks at its side, and as a list."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from loop_desktop.conversation.messages import Message, Role, source_text
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.dates import date_and_time
from loop_desktop.ui.reading.chooser import Chooser, Item
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.widgets import plain_text

WIDTH = 30
PITCH = 9
SUMMARY_LENGTH = 200


def _summary(message: Message) -> str:
    return " ".join(source_text(message)[:SUMMARY_LENGTH].split()) or tr("Attachment")


def _when(context: Context, message: Message) -> str:
    return date_and_time(message.time, context.desktop.now()) if message.time else ""


def prompt_items(context: Context, prompts: Iterable[Message], chosen: Callable[[str], object]) -> list[Item]:
    """Return prompts for a `Chooser`. `chosen` is given the key of one."""
    return [Item(_summary(prompt), _when(context, prompt), partial(chosen, prompt.key)) for prompt in prompts]


class OutlineRail(QWidget):
    """With more prompts than fit, each tick stands for a stretch of them."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.viewport())
        self._canvas = canvas
        self._prompts: list[int] = []
        self._counted: tuple[int, str] = 0, ""
        self._ticks = 0
        self._current = 0
        self._pointed: int | None = None
        self.setAccessibleName(tr("Outline"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setMouseTracking(True)
        self.hide()
        canvas.refreshed.connect(self._follow)
        self._follow()

    def open_list(self) -> None:
        self._canvas.settle()
        prompts = [self._canvas.timeline.conversation.messages[index] for index in self._prompts]
        items = prompt_items(self._canvas.context, prompts, self._canvas.show_message)
        Chooser(self._canvas, self._canvas.context.theme, tr("Jump to a prompt"), items, self._prompt_in_sight())

    def event(self, event: QEvent, /) -> bool:
        if isinstance(event, QHelpEvent):
            message = self._message_at(event.pos().y())
            words = f"{_summary(message)}\n{_when(self._canvas.context, message)}".strip() if message else ""
            QToolTip.showText(event.globalPos(), plain_text.tooltip(words), self)
            return True
        if event.type() == QEvent.Type.Leave:
            self._pointed = None
            self.update()
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        self._canvas.wheelEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        self._pointed = int(event.position().y()) // PITCH
        self.update()

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        if message := self._message_at(int(event.position().y())):
            self._canvas.show_message(message.key)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        theme = self._canvas.context.theme
        with QPainter(self) as painter:
            for tick in range(self._ticks):
                lit = tick in (self._current, self._pointed)
                length = 18 if lit else 10
                painter.fillRect(
                    QRectF(WIDTH - 4 - length, tick * PITCH + 3, length, 2), theme["ink" if lit else "line"]
                )

    def _message_at(self, y: int) -> Message | None:
        messages = self._canvas.timeline.conversation.messages
        tick = min(max(0, y // PITCH), self._ticks - 1)
        index = self._prompts[-(-tick * (len(self._prompts) - 1) // max(1, self._ticks - 1))]
        return messages[index] if index < len(messages) else None

    def _prompt_in_sight(self) -> int:
        port = self._canvas.port
        conversation = self._canvas.timeline.conversation
        row = next((placed.row for placed in port.placed if placed.y + placed.height > 20), None)
        index = conversation.index_of(row.key.message) if row and port.below > 0 else None
        return max(0, (len(self._prompts) if index is None else bisect_right(self._prompts, index)) - 1)

    def _count(self) -> None:
        """Look only at the messages that were added, unless others have gone or come before."""
        messages = self._canvas.timeline.conversation.messages
        (count, last) = self._counted
        if not 0 < count <= len(messages) or messages[count - 1].key != last:
            self._prompts = []
            count = 0
        self._prompts += [index for index in range(count, len(messages)) if messages[index].role is Role.USER]
        self._counted = len(messages), messages[-1].key if messages else ""

    def _follow(self) -> None:
        self._count()
        if len(self._prompts) < 2 and self.isHidden():
            return
        viewport = self._canvas.viewport()
        ticks = min(len(self._prompts), viewport.height() // 2 // PITCH)
        current = self._prompt_in_sight() * (ticks - 1) // max(1, len(self._prompts) - 1)
        if (ticks, current) != (self._ticks, self._current):
            self._ticks = ticks
            self._current = current
            self.update()
        self.setGeometry(viewport.width() - WIDTH, (viewport.height() - ticks * PITCH) // 2, WIDTH, ticks * PITCH)
        self.setVisible(ticks > 1 and self._canvas.left > WIDTH + 20)
