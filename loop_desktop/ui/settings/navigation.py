"""The side of the settings: the way back, the search box and the list of sections."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.list_rows import draw_highlight
from loop_desktop.ui.widgets.select import Select
from loop_desktop.ui.widgets.settings_page import SettingsPage
from loop_desktop.ui.widgets.split import SIDEBAR_WIDTH

_ANY_WIDTH = 16_777_215


class Navigation(QFrame):
    """In a narrow window it lies above the settings, and a drop-down list stands in for its list."""

    chosen = Signal(int)

    def __init__(self, context: Context, pages: Sequence[SettingsPage]) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.back = FlatButton(context, tr("Back to chats"), icon_name="arrow-left", hint="Esc")
        self.search = _SearchBox(context)
        self.list = QListWidget()
        self.list.setObjectName("results")
        self.list.setMouseTracking(True)
        self.list.setItemDelegate(_Delegate(context, pages, self))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.select = Select()
        self.select.hide()
        for sections in (self.list, self.select):
            sections.setAccessibleName(tr("Sections of the settings"))
            sections.addItems([page.title for page in pages])
        self.list.currentRowChanged.connect(self.chosen)
        self.list.itemClicked.connect(lambda: self.chosen.emit(self.list.currentRow()))
        self.select.activated.connect(self.chosen)
        self._promise = plain_text.label(tr("Changes are saved as you make them."), "note")
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 9, 11, 14)
        column.setSpacing(10)
        for widget in (self.back, self.search, self.list, self.select, self._promise):
            column.addWidget(widget)
        self.setFocusProxy(self.list)

    def mark(self, section: int) -> None:
        self.list.setCurrentRow(section)
        self.select.setCurrentIndex(section)

    def arrange(self, *, narrow: bool) -> None:
        had_focus = self.hasFocus()
        self.list.setVisible(not narrow)
        self._promise.setVisible(not narrow)
        self.select.setVisible(narrow)
        if narrow:
            self.setMinimumWidth(0)
            self.setMaximumWidth(_ANY_WIDTH)
            self.setFocusProxy(self.select)
        else:
            self.setFixedWidth(SIDEBAR_WIDTH)
            self.setFocusProxy(self.list)
        if had_focus:
            self.setFocus()


class _SearchBox(QLineEdit):
    def __init__(self, context: Context) -> None:
        super().__init__(placeholderText=tr("Search settings"))
        self._context = context
        self.setAccessibleName(self.placeholderText())
        self.setTextMargins(22, 0, 0, 0)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() == Qt.Key.Key_Down:
            self.returnPressed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        muted = self._context.theme["muted"]
        with QPainter(self) as painter:
            draw_icon(painter, "search", muted, QPointF(17, self.height() / 2), 15)
            if not self.text():
                painter.setFont(font(11))
                key = self._context.keymap.label("find").replace("+", " ")
                draw_line(painter, self.rect().adjusted(0, 0, -9, 0), key, muted, right=True)


class _Delegate(QStyledItemDelegate):
    def __init__(self, context: Context, pages: Sequence[SettingsPage], parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self._pages = pages

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /) -> QSize:
        return QSize(100, 33)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /
    ) -> None:
        theme = self._context.theme
        page = self._pages[index.row()]
        is_current = bool(option.state & QStyle.StateFlag.State_Selected)
        has_focus = bool(option.state & QStyle.StateFlag.State_HasFocus)
        draw_highlight(painter, theme, option, current=is_current, focused=has_focus)
        centre = QPointF(option.rect.left() + 17, option.rect.center().y() + 1)
        draw_icon(painter, page.icon, theme["ink" if is_current else "muted"], centre, 15)
        draw_line(painter, option.rect.adjusted(34, 0, -8, 0), page.title, theme["ink"])
