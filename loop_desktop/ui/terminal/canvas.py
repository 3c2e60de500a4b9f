"""Draws one terminal, and keeps its size and its scroll bar right."""

from functools import cached_property

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QAccessible, QColor, QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QScrollBar

from loop_desktop.core.client.terminal_replica import TerminalReplica
from loop_desktop.host.language import tr
from loop_desktop.terminal.ghostty import HELD_FRAME, Emulator, VisibleScreen
from loop_desktop.terminal.screen import Cell, CellRun
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.terminal.grid import MARGIN_Y, Grid, palette_of
from loop_desktop.ui.terminal.speech import Speech

FRAME_MS = 16
LONGEST_HOLD_FRAMES = 15
"""A program may ask that nothing be drawn until it has finished a screen."""
_SCROLL_BAR = 12


class TerminalCanvas(QPlainTextEdit):
    """It is a text edit only for screen readers: the bindings cannot give another widget a text interface."""

    def __init__(self, context: Context, replica: TerminalReplica) -> None:
        super().__init__()
        self.context = context
        self.replica = replica
        self.grid = Grid(context.theme)
        self.visible = VisibleScreen(replica.emulator)
        self.underlined: list[Cell] = []
        """The link under the pointer."""
        self.preedit = ""
        """What an input method is composing."""
        self._drawn: Emulator | None = None
        self._is_stale = False
        self._held_frames = 0
        self._frames = QTimer(self, singleShot=True, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._frames.timeout.connect(self._next_frame)
        self.setObjectName("terminal")
        self.setAccessibleName(tr("Terminal"))
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.bar = QScrollBar(self)
        self.bar.setCursor(Qt.CursorShape.ArrowCursor)
        self.bar.valueChanged.connect(self.scroll_to)
        self.destroyed.connect(replica.changed.connect(self.refresh))
        context.changed.connect(self._follow_theme)

    @property
    def emulator(self) -> Emulator:
        return self.replica.emulator

    def refresh(self) -> None:
        """Show what has changed: at once, unless the last frame is less than a frame ago."""
        self._is_stale = True
        if not self._frames.isActive():
            self._next_frame()

    def scroll_to(self, row: int) -> None:
        self.emulator.scroll_to(row)
        self.refresh()

    def scroll_by(self, rows: int) -> None:
        self.scroll_to(self.emulator.scroll_position.first + rows)

    def scroll_to_end(self) -> None:
        position = self.emulator.scroll_position
        if position.first + position.visible < position.total:
            self.scroll_to(position.total)

    def fit(self) -> None:
        """Give the program this view's size and colours. Another window may have given it others."""
        if self.isVisible():
            self.replica.fit(self.grid.size_in(self.size()), palette_of(self.context.theme))

    def cursor_area(self) -> QRect:
        cursor = self.visible.cursor
        return self.grid.area(cursor.column, cursor.row) if cursor else QRect()

    def showEvent(self, event: QShowEvent, /) -> None:
        self.fit()
        self.replica.set_shown(True)

    def hideEvent(self, event: QHideEvent, /) -> None:
        self.replica.set_shown(False)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self.bar.setGeometry(self.width() - _SCROLL_BAR, 0, _SCROLL_BAR, self.height())
        self.fit()

    def scrollContentsBy(self, dx: int, dy: int, /) -> None:
        """The unseen document scrolls to its caret, which must not move the picture."""

    def paintEvent(self, event: QPaintEvent, /) -> None:
        grid = self.grid
        visible = self.visible
        area = event.rect()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, QColor(*visible.plain.paper) if self._drawn else grid.theme["code"])
            for row in range((area.top() - MARGIN_Y) // grid.height, (area.bottom() - MARGIN_Y) // grid.height + 1):
                if line := visible.lines.get(row):
                    grid.paint_line(painter, row, line, visible.plain)
            for cell in self.underlined:
                painter.fillRect(grid.area(*cell).adjusted(0, grid.height - 1, 0, 0), grid.theme["accent"])
            cursor = visible.cursor
            if cursor and self.preedit:
                self._paint_preedit(painter, cursor.column, cursor.row)
            elif cursor and cursor.is_visible:
                grid.paint_cursor(painter, cursor, visible.lines[cursor.row], has_focus=self.hasFocus())

    def _paint_preedit(self, painter: QPainter, column: int, row: int) -> None:
        painter.setFont(self.grid.theme.mono)
        width = int(painter.fontMetrics().horizontalAdvance(self.preedit) / self.grid.width) + 1
        column = max(0, min(column, self.emulator.size.columns - width))
        painter.fillRect(self.grid.area(column, row, width), self.grid.theme["chip"])
        style = self.visible.plain._replace(underlined=True)
        self.grid.paint_text(painter, row, CellRun(column, width, self.preedit, style))

    @cached_property
    def _speech(self) -> Speech:
        return Speech(self)

    def _next_frame(self) -> None:
        if not self._is_stale:
            return
        self._frames.start()
        if self.emulator.has_mode(HELD_FRAME) and self._held_frames < LONGEST_HOLD_FRAMES:
            self._held_frames += 1
            return
        self._held_frames = 0
        self._is_stale = False
        if self._drawn is not self.emulator:
            self._drawn = self.emulator
            self.emulator.set_palette(palette_of(self.context.theme))
            self.visible = VisibleScreen(self.emulator)
        self._repaint_changes()
        self._follow_scrolling()
        if QAccessible.isActive():
            self._speech.show(self.visible.lines, self.visible.cursor)

    def _repaint_changes(self) -> None:
        old_cursor = self.visible.cursor
        rows = self.visible.update()
        if len(rows) == len(self.visible.lines):
            self.viewport().update()
            return
        rows += [cursor.row for cursor in (old_cursor, self.visible.cursor) if cursor]
        for row in rows:
            self.viewport().update(0, MARGIN_Y + row * self.grid.height, self.width(), self.grid.height)

    def _follow_scrolling(self) -> None:
        position = self.emulator.scroll_position
        self.bar.blockSignals(True)
        self.bar.setRange(0, position.total - position.visible)
        self.bar.setPageStep(position.visible)
        self.bar.setValue(position.first)
        self.bar.blockSignals(False)
        self.bar.setVisible(position.total > position.visible)

    def _follow_theme(self) -> None:
        if self.grid.theme is not self.context.theme:
            self.grid = Grid(self.context.theme)
            self._drawn = None
            self.fit()
            self.refresh()
