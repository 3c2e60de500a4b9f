"""Paints the sidebar's rows. Only those in sight cost anything."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from loop_desktop.conversation.delivery import PullRequest
from loop_desktop.core.client.directory import BROKEN, RUNNING, SCHEDULED, UNREAD, WAITING, ListedChat
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.ui.base.animation_timer import AnimationTimer
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.dates import age
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.pull_words import pull_mark
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.connecting.states import draw_dot
from loop_desktop.ui.sidebar.active import ACTIVE, doing, is_active
from loop_desktop.ui.sidebar.families import attempts_named
from loop_desktop.ui.sidebar.model import ChatModel, Heading, Index, MoreRow, SidebarRow
from loop_desktop.ui.timeline.rows.shapes import spinner
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.list_rows import draw_highlight, draw_list_focus
from loop_desktop.ui.widgets.monogram import draw_monogram

ROW = 44
"""Every kind of row is as high, so that Qt measures only one of them."""
_HEADING = 30
_BUTTON = 26
_TEXT_INSET = 38
_NESTED_INSET = 28
_SKIPPED_BEATS_MS = 110
_MARKS = {WAITING: ("hand", "warning"), SCHEDULED: ("clock", "muted"), BROKEN: ("triangle-alert", "muted")}
_CHECK_MARKS = {"passed": ("circle-check", "success"), "failed": ("circle-x", "error")}


class _Spinner(NamedTuple):
    centre: QPointF
    ground: QColor
    is_slow: bool
    """Other programs' chats may run all day, so their marks take the same steps at a third of the pace."""
    area: QRect


def _spinner_at(centre: QPointF, ground: QColor, *, is_slow: bool) -> _Spinner:
    area = QRect(centre.toPoint(), centre.toPoint()).adjusted(-8, -8, 8, 8)
    return _Spinner(centre, ground, is_slow, area)


class ChatList(QListView):
    chosen = Signal(object)
    toggled = Signal(object)
    """A `Heading` or a `MoreRow` was pressed."""
    branches_toggled = Signal(object)
    new_chat_requested = Signal(str, str)
    project_menu_requested = Signal(object, QPoint)
    rename_requested = Signal(object)
    delete_requested = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.chats = ChatModel()
        self.on_show: ChatReplica | None = None
        self.attempts_on_show = ""
        """The id of the row that stands for them."""
        self.by_keyboard = False
        self.is_connected: dict[str, bool] = {}
        """By machine."""
        self.setObjectName("chats")
        self.setAccessibleName(tr("Chats"))
        self.setModel(self.chats)
        self.setItemDelegate(_Delegate(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        # Otherwise each frame of a spinner paints all that lies under the list.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._names: list[object] = []
        self._spinners: list[_Spinner] = []
        self._turning: list[_Spinner] = []
        self._turning_region = QRegion()
        self._animation = AnimationTimer(self, self._turn_spinners)
        self._pause = QTimer(self, singleShot=True, interval=_SKIPPED_BEATS_MS)
        self._pause.timeout.connect(self._animation.request_tick)
        context.changed.connect(self.viewport().update)

    def spin(self, painter: QPainter, mark: _Spinner) -> None:
        """Paint a spinner, and ask for its next frame."""
        context = self.context
        now = context.desktop.now() * context.animates
        spinner(painter, context.theme["accent"], mark.centre, 14, now // 3 if mark.is_slow else now)
        if not context.animates:
            return
        self._spinners = [other for other in self._spinners if other.centre != mark.centre] + [mark]
        if not mark.is_slow:
            self._animation.request_tick()
        elif not self._pause.isActive():
            self._pause.start()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        """A frame in which only spinners turn leaves out the rest of their rows."""
        turning = self._turning
        self._turning = []
        ground = self.context.theme["sidebar"]
        if not turning or event.region() != self._turning_region:
            with QPainter(self.viewport()) as painter:
                painter.fillRect(event.rect(), ground)
                if self.hasFocus() and not self.chats.rows:
                    draw_list_focus(painter, self.context.theme, self.viewport().rect())
            self._spinners = [mark for mark in self._spinners if not event.region().intersects(mark.area)]
            super().paintEvent(event)
            return
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for mark in turning:
                painter.fillRect(mark.area, mark.ground if mark.ground.alpha() else ground)
                self.spin(painter, mark)

    def scrollContentsBy(self, dx: int, dy: int, /) -> None:
        """Moving the pixels would leave spinners turning where they were."""
        super().scrollContentsBy(dx, dy)
        self.viewport().update()

    def _turn_spinners(self) -> None:
        self._turning = self._spinners
        self._spinners = []
        self._turning_region = sum((QRegion(mark.area) for mark in self._turning), QRegion())
        self.viewport().update(self._turning_region)

    def show_rows(self, rows: list[SidebarRow]) -> None:
        """The current row and the scroll position stay."""
        names = list(map(_name, rows))
        if names == self._names:
            self.chats.rows = rows
            self.viewport().update()
            return
        self._names = names
        current = self.chats.row(self.currentIndex())
        top = self.verticalScrollBar().value()
        self.chats.replace(rows)
        if current and _name(current) in names:
            self.setCurrentIndex(self.chats.index(names.index(_name(current))))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(top)

    def point_at(self, chat: ChatReplica | None) -> None:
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
        if event.button() == Qt.MouseButton.LeftButton:
            self._click(event.position().toPoint())

    def _click(self, point: QPoint) -> None:
        index = self.indexAt(point)
        row = self.chats.row(index)
        area = self.visualRect(index)
        if isinstance(row, Heading) and row.project and _plus_in(area).contains(point):
            self.new_chat_requested.emit(row.project, row.machine)
        elif isinstance(row, Heading) and row.project and _history_in(area).contains(point):
            self.context.history_requested.emit(row.project, row.machine)
        elif isinstance(row, Heading) and row.project and _dots_in(area).contains(point):
            self.project_menu_requested.emit(row, _dots_in(area).bottomLeft())
        elif isinstance(row, ListedChat) and _count_in(area, self.chats.nesting.label(row)).contains(point):
            self.branches_toggled.emit(row)
        else:
            self._press(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent, /) -> None:
        """The first click may have put another row under the second."""

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        self.by_keyboard = True
        key = event.key()
        row = self.chats.row(self.currentIndex())
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._press(row)
        elif key == Qt.Key.Key_F2 and isinstance(row, ListedChat):
            self.rename_requested.emit(row)
        elif key == Qt.Key.Key_Delete and isinstance(row, ListedChat):
            self.delete_requested.emit(row)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and isinstance(row, Heading):
            if row.folded == (key == Qt.Key.Key_Right):
                self.toggled.emit(row)
        elif key == Qt.Key.Key_Plus and isinstance(row, Heading) and row.project:
            self.new_chat_requested.emit(row.project, row.machine)
        elif isinstance(row, ListedChat) and self._toggles_branches(row, key):
            self.branches_toggled.emit(row)
        elif key == Qt.Key.Key_Left and isinstance(row, ListedChat) and row.entry.id in self.chats.nesting.heads:
            head = self.chats.nesting.heads[row.entry.id]
            self.setCurrentIndex(self.chats.index(_place_of(head, self.chats.rows)))
        elif key == Qt.Key.Key_Left and row:
            above = range(self.currentIndex().row(), -1, -1)
            self.setCurrentIndex(self.chats.index(next(n for n in above if isinstance(self.chats.rows[n], Heading))))
        else:
            super().keyPressEvent(event)

    def _toggles_branches(self, row: ListedChat, key: int) -> bool:
        nesting = self.chats.nesting
        return bool(nesting.label(row)) and key == (Qt.Key.Key_Left if nesting.is_open(row) else Qt.Key.Key_Right)

    def _press(self, row: SidebarRow | None) -> None:
        if isinstance(row, ListedChat):
            self.chosen.emit(row)
        elif row:
            self.toggled.emit(row)


def _place_of(chat_id: str, rows: list[SidebarRow]) -> int:
    return next(place for place, row in enumerate(rows) if isinstance(row, ListedChat) and row.entry.id == chat_id)


def _plus_in(heading: QRect) -> QRect:
    return QRect(heading.right() - _BUTTON - 1, heading.top() + ROW - _HEADING, _BUTTON, _HEADING)


def _dots_in(heading: QRect) -> QRect:
    return _plus_in(heading).translated(-_BUTTON, 0)


def _history_in(heading: QRect) -> QRect:
    return _dots_in(heading).translated(-_BUTTON, 0)


def _count_in(row: QRect, label: str) -> QRect:
    """Return where a row counts its branches, with the arrow that opens them."""
    if not label:
        return QRect()
    return QRect(row.left() + _TEXT_INSET, row.top() + 23, QFontMetrics(font(12)).horizontalAdvance(label) + 20, 19)


def _name(row: SidebarRow) -> object:
    if isinstance(row, ListedChat):
        return (row.entry.machine, row.entry.server, row.entry.id)
    return (type(row), row.group)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: ChatList) -> None:
        super().__init__(view)
        self._view = view
        self._usual = font(13)
        self._small = font(12)
        self._strong = font(12)
        self._strong.setWeight(QFont.Weight.DemiBold)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        return QSize(100, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        row = self._view.chats.rows[index.row()]
        focused = self._view.by_keyboard and bool(option.state & QStyle.StateFlag.State_HasFocus)
        if isinstance(row, Heading):
            self._paint_heading(painter, option, row, focused=focused)
        elif isinstance(row, MoreRow):
            self._paint_more(painter, option, row, focused=focused)
        else:
            self._paint_chat(painter, option, row, focused=focused)

    def _paint_heading(self, painter: QPainter, option: QStyleOptionViewItem, row: Heading, *, focused: bool) -> None:
        theme = self._view.context.theme
        strip = QStyleOptionViewItem(option)
        strip.rect = option.rect.adjusted(0, ROW - _HEADING, 0, 0)
        draw_highlight(painter, theme, strip, current=False, focused=focused)
        area = strip.rect.adjusted(9, 0, -9, 0)
        centre = QPointF(area.left() + 6, area.top() + _HEADING / 2)
        note = self._view.context.keymap.label("next_active").replace("+", " ")
        inset = 0
        if row.group != ACTIVE or row.folded:
            draw_icon(painter, "chevron-right" if row.folded else "chevron-down", theme["muted"], centre, 13)
            note = str(row.chats)
            inset = 21
        if row.project:
            draw_icon(painter, "plus", theme["muted"], QRectF(_plus_in(option.rect)).center(), 15)
            area.setRight(_plus_in(option.rect).left() - 4)
        if row.project and not row.folded:
            note = ""
        if row.project and (focused or option.state & QStyle.StateFlag.State_MouseOver):
            draw_icon(painter, "ellipsis", theme["muted"], QRectF(_dots_in(option.rect)).center(), 15)
            draw_icon(painter, "history", theme["muted"], QRectF(_history_in(option.rect)).center(), 14)
            area.setRight(_history_in(option.rect).left() - 4)
        painter.setFont(self._small)
        taken = draw_line(painter, area, note, theme["muted"], right=True)
        if row.machine:
            taken += self._paint_machine(painter, area.adjusted(area.width() // 2, 0, -taken - 4, 0), row.machine)
        painter.setFont(self._strong)
        draw_line(painter, area.adjusted(inset, 0, -taken - 8, 0), row.title, theme["muted"])

    def _paint_machine(self, painter: QPainter, area: QRect, machine: str) -> int:
        """Paint its name at the right, after a dot that tells of its link, and return their width."""
        theme = self._view.context.theme
        width = draw_line(painter, area, machine, theme["muted"], right=True)
        centre = QPointF(area.right() - width - 8, area.top() + area.height() / 2)
        draw_dot(painter, theme, centre, is_connected=self._view.is_connected.get(machine, False))
        return width + 18

    def _paint_more(self, painter: QPainter, option: QStyleOptionViewItem, row: MoreRow, *, focused: bool) -> None:
        theme = self._view.context.theme
        strip = QStyleOptionViewItem(option)
        strip.rect = option.rect.adjusted(0, 0, 0, _HEADING - ROW)
        draw_highlight(painter, theme, strip, current=False, focused=focused)
        painter.setFont(self._small)
        draw_line(painter, strip.rect.adjusted(_TEXT_INSET, 0, -9, 0), row.title, theme["muted"])

    def _paint_chat(self, painter: QPainter, option: QStyleOptionViewItem, row: ListedChat, *, focused: bool) -> None:
        view = self._view
        theme = view.context.theme
        current = bool(row.chat and row.chat is view.on_show) or row.entry.id == view.attempts_on_show
        own = QStyleOptionViewItem(option)
        if row.entry.id in view.chats.nesting.heads:
            painter.fillRect(option.rect.left() + 18, option.rect.top(), 1, ROW, theme["thumb"])
            own.rect = option.rect.adjusted(_NESTED_INSET, 0, 0, 0)
        ground = draw_highlight(painter, theme, own, current=current, focused=focused)
        mark = QPointF(own.rect.left() + 19, own.rect.top() + ROW / 2)
        if attempts_named(row.entry.id):
            draw_icon(painter, "layers", theme["muted"], mark, 16)
        else:
            draw_monogram(painter, theme, row.entry.agent, mark)
        upper = own.rect.adjusted(_TEXT_INSET, 4, -9, -21)
        self._paint_second_line(painter, own.rect.adjusted(_TEXT_INSET, 23, -9, -4), row)
        state = row.state
        if row.attempt and row.attempt.check in _CHECK_MARKS and state in ("", UNREAD):
            icon, colour = _CHECK_MARKS[row.attempt.check]
            draw_icon(painter, icon, theme[colour], QPointF(upper.right() - 6, upper.top() + upper.height() // 2), 14)
            upper.setRight(upper.right() - 20)
        elif state:
            centre = QPointF(upper.right() - (3 if state == UNREAD else 6), upper.top() + upper.height() // 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if state == RUNNING and not view.is_connected.get(row.entry.machine, True):
                draw_icon(painter, "refresh-cw", theme["warning"], centre, 14)
            elif state == RUNNING:
                is_followed = bool(row.chat and row.chat.conversation.running)
                view.spin(painter, _spinner_at(centre, ground, is_slow=not is_followed))
            elif state == UNREAD:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme["accent"])
                painter.drawEllipse(centre, 3.5, 3.5)
            else:
                draw_icon(painter, _MARKS[state][0], theme[_MARKS[state][1]], centre, 14)
            upper.setRight(upper.right() - (13 if state == UNREAD else 20))
        painter.setFont(self._usual)
        draw_line(painter, upper, row.label or row.title, theme["muted" if row.entry.problem else "ink"])

    def _paint_pull(self, painter: QPainter, area: QRect, pull: PullRequest) -> int:
        """Paint its mark and its number at the right, and return their width."""
        theme = self._view.context.theme
        mark = pull_mark(pull)
        width = draw_line(painter, area, f"#{pull.number}", theme["muted"], right=True)
        centre = QPointF(area.right() - width - 9, area.top() + area.height() / 2)
        draw_icon(painter, mark.icon, theme[mark.colour], centre, 13)
        return width + 24

    def _paint_second_line(self, painter: QPainter, area: QRect, row: ListedChat) -> None:
        context = self._view.context
        nesting = self._view.chats.nesting
        muted = context.theme["muted"]
        if is_active(row) and not attempts_named(row.entry.id):
            corner = "" if row.waits_in_terminal else folder_name(row.entry.project)
            detail = doing(row)
            detail = detail[:1].upper() + detail[1:]
        else:
            family = row, *nesting.branches.get(row.entry.id, ())
            corner = age(max(chat.entry.updated for chat in family), context.desktop.now())
            detail = tr("backup") if row.entry.kept else row.branch
        painter.setFont(self._small)
        taken = draw_line(painter, area.adjusted(area.width() * 3 // 5, 0, 0, 0), corner, muted, right=True)
        count = nesting.label(row)
        if row.pull:
            taken += self._paint_pull(painter, area.adjusted(0, 0, -taken - 8, 0), row.pull)
        width = draw_line(
            painter, area.adjusted(0, 0, -taken - 8, 0), count or detail or agent_name(row.entry.agent), muted
        )
        if count:
            arrow = "chevron-down" if nesting.is_open(row) else "chevron-right"
            draw_icon(painter, arrow, muted, QPointF(area.left() + width + 10, area.top() + area.height() / 2), 12)
