"""The card of a linked file. It leaves room for the player, which is a real widget: a video's from the start."""

from functools import partial

from PySide6.QtCore import QLocale, QPointF, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.files.kinds import Kind, kind_of
from loop_desktop.host.language import tr, translatable
from loop_desktop.markup.targets import file_name, local_path, split_line
from loop_desktop.timeline.rows import FileRow
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.block import BlockLayout
from loop_desktop.ui.timeline.rows.layout import Frame, Host, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, card

WIDTH = 420
PLAYING_WIDTH = 640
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
        wide = self._kind is Kind.VIDEO and not self.frame.on_paper
        head = QRectF(self.left, self.top, min(self.width, px(PLAYING_WIDTH if wide else WIDTH)), px(HEIGHT))
        self._card = QRectF(head)
        self._poster: QRectF | None = None
        if playing or wide:
            width = head.width() - 20
            stage = QRectF(head.x() + 10, head.bottom(), width, CONTROLS + round(width * 9 / 16) * wide)
            self._card.setBottom(stage.bottom() + 2)
            if playing:
                self.stage = stage
            else:
                self._poster = stage.adjusted(0, 0, 0, -8)
            self._icon = "film" if wide else "music"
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
            card(painter, self._poster, 8, theme["chip"], ends=(True, True))
            if self._buttons:
                ink = theme["ink" if state.target == 0 else "muted"]
                draw_icon(painter, "circle-play", ink, self._poster.center(), px(44))
        centre = QPointF(self.left + px(24), self.top + px(HEIGHT) / 2)
        draw_icon(painter, self._icon, theme["ink" if self._buttons else "error"], centre, px(17))
        self._title.paint_selection(painter, theme, state)
        self._title.paint(painter, theme["ink"])
        self.details.paint(painter, theme["error" if self.problem else "muted"])
        for name, area in self._buttons:
            lit = state.target == (name == "download")
            draw_icon(painter, name, theme["ink" if lit else "muted"], area.center(), px(16))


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
