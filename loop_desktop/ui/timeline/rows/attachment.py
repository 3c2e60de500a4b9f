"""A file that came with a message."""

from PySide6.QtCore import QLocale, QPointF, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.timeline.rows import AttachmentRow
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.layout import Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, card


class AttachmentLayout(Layout[AttachmentRow]):
    def lay_out(self) -> None:
        attachment = self.row.attachment
        theme = self.theme
        px = self.theme.px
        self.top = px(8)
        height = px(36)
        self.height = self.top + height
        size = len(attachment.text.encode())
        if size:
            details = QLocale().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
        else:
            details = ""
        self._name = Line(self.row.text(), theme.body, px(36), self.top, height, 0.8 * self.frame.width - px(120))
        self._size = Line(details, theme.small, self._name.area.right() + px(8), self.top, height, px(90))
        width = round(self._size.area.right()) + px(14)
        self._card = QRectF(self.frame.width - width if self.row.in_prompt else 0, self.top, width, height)
        for line in (self._name, self._size):
            line.area.translate(self._card.x(), 0)
        if text := attachment.text:
            name = self.row.text()
            self.targets = [Target([self._card], lambda host: host.show_text(name, text), name)]

    def default_target(self) -> Target | None:
        return self.targets[0] if self.targets else None

    def ring(self) -> QRectF:
        return self._card

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        card(painter, self._card, 10, theme["raised"], theme["line"], ends=(True, True))
        centre = QPointF(self._card.x() + theme.px(20), self._card.center().y())
        draw_icon(painter, "file-text", theme["muted"], centre, theme.px(16))
        self._name.paint_selection(painter, theme, state)
        self._name.paint(painter, theme["ink"])
        self._size.paint(painter, theme["muted"])
