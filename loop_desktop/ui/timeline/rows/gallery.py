"""A strip of thumbnails. Its height never depends on what has loaded."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import QBrush, QImage, QPainter, QPainterPath, QPen, QTransform

from loop_desktop.host.language import tr
from loop_desktop.timeline.rows import GalleryRow, Picture
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.timeline.rows.layout import NARROW, Host, Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.panning import BAR_ROOM, Panning
from loop_desktop.ui.timeline.rows.shapes import Line

WIDTH = 160
HEIGHT = 112
GAP = 10
RADIUS = 10
CAPTION = 24


class GalleryLayout(Layout[GalleryRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        room = self.frame.width
        self.top = px(8)
        content = len(row.pictures) * (WIDTH + GAP) - GAP
        left = px(14 if room < NARROW else 28) * (row.origin == "tool")
        left = max(0, room - content) if row.origin == "prompt" else left
        window = QRectF(left, self.top, min(content, room - left), HEIGHT + px(CAPTION))
        self._panning = Panning(self.frame, row.key, window, content)
        self.height = round(window.bottom()) + BAR_ROOM * bool(self._panning.slack)
        self.targets = [
            Target([QRectF()], partial(_open, row, number), picture.label(), picture.address())
            for number, picture in enumerate(row.pictures)
        ]
        self._follow()

    def ring(self) -> QRectF:
        return self._panning.window.adjusted(-4, -4, 4, 0)

    def default_target(self) -> Target | None:
        return self.targets[min(len(self.targets) - 1, round(self._panning.shift / (WIDTH + GAP)))]

    def tooltip_at(self, point: QPointF) -> str:
        if (number := self.target_at(point)) is None:
            return ""
        picture = self.row.pictures[number]
        return f"{picture.label()}\n{self._state(picture)[1]}".strip()

    def scroll(self, point: QPointF | None, dx: int, dy: int) -> bool:
        moved = self._panning.by(dx)
        self._follow()
        return moved

    def reveal_target(self, number: int) -> None:
        tile = self._tile(number)
        window = self._panning.window
        self.scroll(None, round(min(0, tile.left() - window.left()) + max(0, tile.right() - window.right())), 0)

    def grip_at(self, point: QPointF) -> Callable[[QPointF], None] | None:
        return self._panning.grip_at(point)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self._follow()
        self._panning.paint_bar(painter)
        painter.save()
        painter.setClipRect(self._panning.window, Qt.ClipOperation.IntersectClip)
        for number, picture in enumerate(self.row.pictures):
            if not self.targets[number].rects[0].isEmpty():
                self._paint_tile(painter, picture, self._tile(number), state, lit=state.target == number)
        painter.restore()

    def _tile(self, number: int) -> QRectF:
        return QRectF(self._panning.window.x() + number * (WIDTH + GAP) - self._panning.shift, self.top, WIDTH, HEIGHT)

    def _follow(self) -> None:
        for number, target in enumerate(self.targets):
            target.rects[0] = self._tile(number) & self._panning.window

    def _state(self, picture: Picture) -> tuple[str, str]:
        """Return the icon and the words that stand in for a picture."""
        thumbnails = self.frame.media.thumbnails if self.frame.media else None
        if thumbnails and (problem := thumbnails.problem(self.row.key, picture)):
            return "image-off", problem
        if thumbnails and thumbnails.waits(self.row.key, picture):
            host = QUrl(picture.target).host(QUrl.ComponentFormattingOption.FullyEncoded)
            return "image-down", tr("Load from {host}", host=host) if picture.is_remote() else tr("Load image")
        return "image", ""

    def _paint_tile(self, painter: QPainter, picture: Picture, tile: QRectF, state: PaintState, *, lit: bool) -> None:
        theme = self.theme
        media = self.frame.media
        inside = tile.adjusted(0.5, 0.5, -0.5, -0.5)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme["code"])
        painter.drawRoundedRect(inside, RADIUS, RADIUS)
        if media and (image := media.thumbnails.image(self.row.key, picture)):
            _paint_image(painter, image, tile, media.surface.ratio())
        else:
            name, words = self._state(picture)
            draw_icon(painter, name, theme["muted"], tile.center() - QPointF(0, 28 * bool(words)), 20)
            painter.setFont(font(12))
            painter.setPen(theme["muted"])
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(tile.adjusted(8, 46, -8, -4), int(flags), words)
        painter.setPen(QPen(theme["muted" if lit else "line"]))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(inside, RADIUS, RADIUS)
        px = theme.px
        caption = Line(picture.label(), theme.small, tile.x() + px(19), tile.bottom(), px(CAPTION), WIDTH - px(20))
        if self.row.text():
            caption.paint_selection(painter, theme, state)
        draw_icon(painter, "image", theme["muted"], QPointF(tile.x() + px(8), caption.area.center().y()), px(13))
        caption.paint(painter, theme["muted"])


def _open(row: GalleryRow, number: int, host: Host) -> None:
    host.opener.thumbnail(row, number)


def _paint_image(painter: QPainter, image: QImage, tile: QRectF, ratio: float) -> None:
    size = image.size().toSizeF() / ratio
    corner = QPointF(round(tile.center().x() - size.width() / 2), round(tile.center().y() - size.height() / 2))
    outline = QPainterPath()
    area = QPainterPath()
    outline.addRoundedRect(tile, RADIUS, RADIUS)
    area.addRect(QRectF(corner, size))
    # A brush gives smooth corners, which a clip would not. Qt misplaces one whose image has a pixel ratio.
    brush = QBrush(image)
    brush.setTransform(QTransform.fromTranslate(corner.x(), corner.y()).scale(1 / ratio, 1 / ratio))
    painter.fillPath(outline & area, brush)
