"""A whole chat as pages of real text, painted by the window's own delegate."""

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QGuiApplication, QPageSize, QPainter, QPdfWriter

from loop_desktop.export.spans import byline
from loop_desktop.host.headless import QT_ARGUMENTS
from loop_desktop.timeline.rows import FooterRow, Row
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.theme import Theme, font
from loop_desktop.ui.printing.rows import paper_delegate, paper_rows
from loop_desktop.ui.printing.waiting import when_ready
from loop_desktop.ui.timeline.delegate import RowOption
from loop_desktop.ui.timeline.rows.layout import Layout
from loop_desktop.ui.timeline.rows.table import TableLayout

COLUMN = 760
MARGIN = 72
"""In the window's pixels; the page is scaled to hold the column and its margins."""


def as_pdf(timeline: Timeline, theme_name: str) -> bytes:
    application = QGuiApplication.instance() or QGuiApplication(list(QT_ARGUMENTS))
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    letter = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    # Text is laid out for the screen's resolution, and another would scale its fonts twice.
    writer.setResolution(96)
    writer.setTitle(timeline.conversation.title)
    writer.setCreator("Loop Desktop")
    with QPainter(writer) as painter:
        _Pages(writer, painter, timeline, Theme(dark=theme_name == "dark")).paint()
    del application
    return bytes(buffer.data().data())


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter, timeline: Timeline, theme: Theme) -> None:
        self._writer = writer
        self._painter = painter
        self._timeline = timeline
        self._theme = theme
        scale = writer.width() / (COLUMN + 2 * MARGIN)
        painter.scale(scale, scale)
        self._page = QRectF(0, 0, writer.width() / scale, writer.height() / scale)
        self._bottom = int(self._page.height()) - MARGIN
        self._number = 0
        self._y = 0

    def paint(self) -> None:
        delegate = paper_delegate(self._timeline, self._theme, COLUMN)
        self._turn()
        self._paint_title()
        for index in when_ready(delegate, paper_rows(self._timeline), ratio=3):
            layout = delegate.layout_at(index)
            done = 0
            while done < layout.height:
                room = self._bottom - self._y
                end = layout.height if layout.height - done <= room else _break(layout, done + room)
                if end <= done and isinstance(layout.row, FooterRow):
                    break
                if end <= done and self._y > MARGIN:
                    self._turn()
                    continue
                end = end if end > done else done + room
                self._painter.setClipRect(QRectF(0, self._y, self._page.width(), end - done))
                delegate.paint(self._painter, RowOption(QRect(MARGIN, self._y - done, COLUMN, layout.height)), index)
                self._y = self._y + end - done
                done = end

    def _paint_title(self) -> None:
        conversation = self._timeline.conversation
        heading = font(21)
        heading.setWeight(QFont.Weight.DemiBold)
        for text, style, ink in (
            (conversation.title, heading, "ink"),
            (byline(conversation), self._theme.small, "muted"),
        ):
            if text:
                self._painter.setFont(style)
                self._painter.setPen(self._theme[ink])
                area = QRectF(MARGIN, self._y, COLUMN, self._bottom - self._y)
                self._painter.drawText(area, Qt.TextFlag.TextWordWrap, text)
                self._y += round(self._painter.boundingRect(area, Qt.TextFlag.TextWordWrap, text).height()) + 6
        if self._y > MARGIN:
            self._painter.fillRect(MARGIN, self._y + 6, COLUMN, 1, self._theme["line"])
            self._y += 16

    def _turn(self) -> None:
        painter = self._painter
        if self._number:
            self._writer.newPage()
        self._number = self._number + 1
        self._y = MARGIN
        painter.setClipping(False)
        if self._theme.dark:
            painter.fillRect(self._page, self._theme["surface"])
        painter.setFont(self._theme.small)
        painter.setPen(self._theme["muted"])
        foot = QRectF(0, self._bottom, self._page.width(), MARGIN)
        painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, str(self._number))


def _break(layout: Layout[Row], limit: int) -> int:
    """Return the lowest place up to `limit` between two lines of a row's text, or 0. Short rows stay whole."""
    if layout.height < 4 * MARGIN or len(layout.boxes) != 1:
        return 0
    if isinstance(layout, TableLayout):
        return max((y for y in layout.row_ends() if y <= limit), default=0)
    box = layout.boxes[0]
    lines = [area.translated(box.origin) for area in box.rects_of(box.base, box.base + len(box.text), whole_lines=True)]
    ends = (round(line.bottom()) for line in lines if line.bottom() <= limit)
    return max((y for y in ends if not any(line.top() + 1 < y < line.bottom() - 1 for line in lines)), default=0)
