"""The card of a linked file. It leaves room for the player, which is a real widget: a video's from the start."""

from functools import partial

from PySide6.QtCore import QLocale, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath

from loop_desktop.files.kinds import Kind, kind_of
from loop_desktop.host.language import tr, translatable
from loop_desktop.markup.targets import file_name, local_path, split_line
from loop_desktop.timeline.rows import FileRow, Picture
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.block import BlockLayout
from loop_desktop.ui.timeline.rows.layout import Frame, Host, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, card

WIDTH = 420
HEIGHT = 55
CONTROLS = 38

_KINDS = {
    Kind.AUDIO: ("play", translatable("Audio"), translatable("Play")),
    Kind.VIDEO: ("play", translatable("Video"), translatable("Play")),
    Kind.PDF: ("file-text", translatable("PDF"), translatable("Preview PDF")),
    Kind.OTHER: ("file", translatable("File"), translatable("Save As")),
}


class FileLayout(BlockLayout[FileRow]):
    stage: QRectF | None = None

    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        px = self.theme.px
        media = self.frame.media
        self.indent(tight_gap=5)
        path = local_path(row.target)
        target = row.target
        self._kind = kind_of(path)
        title = row.text()[len(row.prefix()) :]
        self._icon, kind_name, action = _KINDS[self._kind]
        if media and self._kind is Kind.OTHER and media.sources.known(row.key, split_line(path)[0]):
            action = translatable("View file")
        known = media.cards.known(row.key, target) if media else None
        if isinstance(known, str):
            self.problem = known
        else:
            self.problem = media.cards.notes.get(row.key, "") if media else ""
        playing = media is not None and media.cards.playing == row.key
        is_video = self._kind is Kind.VIDEO and not self.frame.on_paper
        head = QRectF(self.left, self.top, min(self.width, px(WIDTH)), px(HEIGHT))
        self._card = QRectF(head)
        self._poster: QRectF | None = None
        self._is_readable = isinstance(known, int)
        if playing or is_video:
            width = head.width() - 20
            stage = QRectF(head.x() + 10, head.bottom(), width, CONTROLS + round(width * 9 / 16) * is_video)
            self._card.setBottom(stage.bottom() + 2)
            if playing:
                self.stage = stage
            else:
                self._poster = stage.adjusted(0, 0, 0, -8)
            self._icon = "film" if is_video else "music"
        self.height = round(self._card.bottom()) + 1
        units = QLocale.DataSizeFormat.DataSizeSIFormat
        size = QLocale().formattedDataSize(known, 1, units) if isinstance(known, int) else ""
        name = "" if title.endswith(file_name(path)) else file_name(path)
        details = self.problem or " · ".join(filter(None, (name, tr(kind_name), size)))
        self._buttons: list[tuple[str, QRectF]] = []
        if isinstance(known, str):
            self._icon = "circle-alert"
            self.targets = [Target([head], partial(_look_again, row, self.frame), known, target)]
        else:
            save = QRectF(head.right() - px(40), head.center().y() - px(16), px(32), px(32))
            self._buttons = [("download", save)]
            if self._kind is Kind.PDF:
                self._buttons.append(("eye", save.translated(-px(34), 0)))
            self.targets = [
                Target([head.adjusted(0, 0, -px(42), 0)], partial(_open, row, self._kind), tr(action), target),
                Target([save], lambda host: host.opener.save(target), tr("Save As"), target),
            ]
            if self.targets[0].name == self.targets[1].name:
                self.targets[0].rects.extend(self.targets.pop().rects)
            if self._poster:
                self.targets[0].rects.append(self._poster)
        x = head.x() + px(45)
        room = head.width() - px(56) - px(34) * len(self._buttons)
        self._title = Line(title, theme.body, x, self.top + px(9), px(21), room)
        self.details = Line(details, theme.small, x, self.top + px(29), px(17), room)

    def ring(self) -> QRectF:
        return self._card

    def default_target(self) -> Target | None:
        return self.targets[0]

    def tooltip_at(self, point: QPointF) -> str:
        if self.problem and self.target_at(point) == 0:
            return self.problem
        return super().tooltip_at(point)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        px = self.theme.px
        self.paint_containers(painter)
        card(
            painter,
            self._card,
            12,
            theme["raised"],
            theme["thumb" if state.target == 0 else "line"],
            ends=(True, True),
        )
        if self._poster:
            self._paint_poster(painter, self._poster, state)
        centre = QPointF(self.left + px(24), self.top + px(HEIGHT) / 2)
        draw_icon(painter, self._icon, theme["ink" if self._buttons else "error"], centre, px(17))
        self._title.paint_selection(painter, theme, state)
        self._title.paint(painter, theme["ink"])
        self.details.paint(painter, theme["error" if self.problem else "muted"])
        for name, area in self._buttons:
            lit = state.target == (name == "download")
            draw_icon(painter, name, theme["ink" if lit else "muted"], area.center(), px(16))

    def _paint_poster(self, painter: QPainter, area: QRectF, state: PaintState) -> None:
        theme = self.theme
        media = self.frame.media
        image = None
        if media and self._is_readable:
            image = media.posters.image(self.row.key, Picture("", self.row.target))
        card(painter, area, 8, theme["screen" if image else "chip"], ends=(True, True))
        if image:
            _paint_fitted(painter, image, area)
        if self._buttons:
            radius = theme.px(23)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme["accent_hover" if state.target == 0 else "accent_solid"])
            painter.drawEllipse(area.center(), radius, radius)
            draw_icon(painter, "play", theme["on_accent"], area.center() + QPointF(1, 0), theme.px(20))


def _paint_fitted(painter: QPainter, image: QImage, area: QRectF) -> None:
    fitted = QRectF(QPointF(), image.size().toSizeF().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    fitted.moveCenter(area.center())
    corners = QPainterPath()
    corners.addRoundedRect(area, 8, 8)
    painter.save()
    painter.setClipPath(corners, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(fitted, image)
    painter.restore()


def _open(row: FileRow, kind: Kind, host: Host) -> None:
    if kind is Kind.PDF:
        host.opener.preview(row.target, row.key)
    elif kind is Kind.OTHER:
        host.open_link(row.target)
    else:
        host.opener.play(row.key, row.target)


def _look_again(row: FileRow, frame: Frame, host: Host) -> None:
    if frame.media:
        frame.media.cards.look_again(row.key, row.target)
