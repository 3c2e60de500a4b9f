"""Paints the sidebar's rows. Only those in sight cost anything."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.listing.directory import BROKEN, RUNNING, UNREAD, WAITING, ListedChat
from loop_desktop.host.language import tr
from loop_desktop.ui.base.animation_timer import AnimationTimer
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.sidebar.model import ChatModel, Heading, Index
from loop_desktop.ui.timeline.rows.shapes import spinner
from loop_desktop.ui.widgets.list_rows import draw_highlight, draw_line

ROW = 31
_MARKS = {WAITING: ("hand", "warning"), BROKEN: ("triangle-alert", "muted")}


class _Spinner(NamedTuple):
    centre: QPointF
    ground: QColor

    @property
    def area(self) -> QRect:
        return QRect(self.centre.toPoint(), self.centre.toPoint()).adjusted(-8, -8, 8, 8)


def _region(marks: list[_Spinner]) -> QRegion:
    return sum((QRegion(mark.area) for mark in marks), QRegion())


class ChatList(QListView):
    chosen = Signal(object)
    rename_requested = Signal(object)
    delete_requested = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.chats = ChatModel()
        self.on_show: Chat | None = None
        self.by_keyboard = False
        self.setObjectName("chats")
        self.setAccessibleName(tr("Chats"))
        self.setModel(self.chats)
        self.setItemDelegate(_Delegate(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._spinners: list[_Spinner] = []
        self._turning: list[_Spinner] = []
        self._animation = AnimationTimer(self, self._turn_spinners)
        context.changed.connect(self.viewport().update)

    def spin(self, painter: QPainter, mark: _Spinner) -> None:
        """Paint a spinner, and ask for its next frame."""
        context = self.context
        spinner(painter, context.theme["accent"], mark.centre, 14, context.desktop.now() * context.animates)
        if context.animates:
            self._spinners = [other for other in self._spinners if other.centre != mark.centre] + [mark]
            self._animation.request_tick()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        """A frame in which only spinners turn leaves out the rest of their rows."""
        turning = self._turning
        self._turning = []
        if event.region() != _region(turning):
            self._spinners = [mark for mark in self._spinners if not event.region().intersects(mark.area)]
            super().paintEvent(event)
            return
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for mark in turning:
                painter.fillRect(mark.area, mark.ground)
                self.spin(painter, mark)

    def scrollContentsBy(self, dx: int, dy: int, /) -> None:
        """Moving the pixels would leave spinners turning where they were."""
        super().scrollContentsBy(dx, dy)
        self.viewport().update()

    def _turn_spinners(self) -> None:
        self._turning = self._spinners
        self._spinners = []
        self.viewport().update(_region(self._turning))

    def show_rows(self, rows: list[Heading | ListedChat]) -> None:
        """The current row and the scroll position stay."""
        if list(map(_name, rows)) == list(map(_name, self.chats.rows)):
            self.chats.rows = rows
            self.viewport().update()
            return
        current = self.chats.item(self.currentIndex())
        top = self.verticalScrollBar().value()
        self.chats.replace(rows)
        if current and _name(current) in (names := list(map(_name, rows))):
            self.setCurrentIndex(self.chats.index(names.index(_name(current))))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(top)

    def point_at(self, chat: Chat | None) -> None:
        self.on_show = chat
        for number, row in enumerate(self.chats.rows):
            if chat and isinstance(row, ListedChat) and row.chat is chat:
                self.setCurrentIndex(self.chats.index(number))
        self.viewport().update()

    def focusInEvent(self, event: QFocusEvent, /) -> None:
        self.by_keyboard = event.reason() != Qt.FocusReason.MouseFocusReason
        super().focusInEvent(event)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        super().mousePressEvent(event)
        item = self.chats.item(self.indexAt(event.position().toPoint()))
        if item and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(item)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        self.by_keyboard = True
        signals = {
            Qt.Key.Key_Return: self.chosen,
            Qt.Key.Key_Enter: self.chosen,
            Qt.Key.Key_F2: self.rename_requested,
            Qt.Key.Key_Delete: self.delete_requested,
        }
        if (signal := signals.get(Qt.Key(event.key()))) and (item := self.chats.item(self.currentIndex())):
            signal.emit(item)
        else:
            super().keyPressEvent(event)


def _name(row: Heading | ListedChat) -> object:
    if isinstance(row, ListedChat):
        return (id(row.source), row.entry.id)
    return row


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: ChatList) -> None:
        super().__init__(view)
        self._view = view
        self._usual = font(13)
        self._small = font(11)
        self._strong = font(12)
        self._strong.setWeight(QFont.Weight.DemiBold)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        return QSize(100, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        view = self._view
        area = option.rect.adjusted(9, 0, -9, 0)
        theme = view.context.theme
        row = view.chats.rows[index.row()]
        if isinstance(row, Heading):
            painter.setFont(self._strong)
            draw_line(painter, area.adjusted(0, 7, 0, 0), row.title, theme["muted"])
            return
        focused = view.by_keyboard and bool(option.state & QStyle.StateFlag.State_HasFocus)
        current = bool(row.chat and row.chat is view.on_show)
        ground = draw_highlight(painter, theme, option, current=current, focused=focused)
        painter.setFont(self._small)
        agent = area.adjusted(area.width() - 84, 0, 0, 0)
        area.setRight(area.right() - draw_line(painter, agent, row.entry.agent, theme["muted"], right=True) - 8)
        if state := row.state:
            centre = QPointF(area.right() - (3 if state == UNREAD else 6), area.top() + ROW / 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if state == RUNNING:
                view.spin(painter, _Spinner(centre, ground))
            elif state == UNREAD:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme["accent"])
                painter.drawEllipse(centre, 3.5, 3.5)
            else:
                draw_icon(painter, _MARKS[state][0], theme[_MARKS[state][1]], centre, 14)
            area.setRight(area.right() - (13 if state == UNREAD else 20))
        painter.setFont(self._usual)
        draw_line(painter, area, row.title, theme["muted" if row.entry.problem else "ink"])
