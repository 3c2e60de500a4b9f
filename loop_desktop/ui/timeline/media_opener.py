"""What a click or Enter does on a picture, a diagram or a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QSizeF
from PySide6.QtWidgets import QDialog

from loop_desktop.files.kinds import Kind, kind_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.markup.inline import Link
from loop_desktop.markup.targets import file_name, local_path, split_line
from loop_desktop.timeline.calls import OpenFile
from loop_desktop.timeline.rows import GalleryRow, Key, Picture
from loop_desktop.ui.base import tasks
from loop_desktop.ui.media.images import decode
from loop_desktop.ui.media.row_media import RowMedia
from loop_desktop.ui.media.saving import Saving, choose_destination
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.viewers.images import ImageViewer, Shown, Slide

if TYPE_CHECKING:
    from loop_desktop.ui.timeline.playback import Playback

DIAGRAM_DETAIL = 4


class MediaOpener:
    def __init__(self, canvas: Canvas, media: RowMedia) -> None:
        self.playback: Playback | None = None
        self._canvas = canvas
        self._media = media
        self._say = canvas.context.show_toast

    def thumbnail(self, row: GalleryRow, number: int) -> None:
        thumbnails = self._media.thumbnails
        picture = row.pictures[number]
        if thumbnails.waits(row.key, picture) or thumbnails.problem(row.key, picture):
            thumbnails.ask_for(row.key, picture)
        else:
            self._show(self._gallery(row, number), row.key, number)

    def image_link(self, key: Key, link: Link) -> None:
        rows = self._canvas.timeline.rows
        gallery_key = Key(key.message, f"{key.section}-images", 0)
        index = rows.index_of(gallery_key)
        row = None if index is None else rows[index]
        if not isinstance(row, GalleryRow) or all(picture.target != link.target for picture in row.pictures):
            row = GalleryRow(gallery_key, (Picture(link.name, link.target),))
        number = [picture.target for picture in row.pictures].index(link.target)
        self._media.thumbnails.ask_for(row.key, row.pictures[number])
        self._gallery(row, number).open()

    def diagram(self, key: Key, source: str) -> None:
        async def load() -> Shown:
            from loop_desktop.figures.client import in_words

            figures = self._media.figures
            request = figures.request("diagram", source, self._canvas.context.theme)
            figure = await figures.renderer.draw(replace(request, scale=request.scale * DIAGRAM_DETAIL))
            if figure.problem:
                raise UserError(in_words(figure.problem))
            return Shown(await decode(figure.png, "png"), figure.png, "png", QSizeF(figure.width, figure.height))

        self._show(ImageViewer(self._canvas.context, [Slide(tr("Diagram"), load)], 0, self._canvas), key, None)

    def file_link(self, target: str, view: Callable[[OpenFile], None]) -> None:
        """A text file in the project is shown with `view`, a PDF is previewed, and any other file is saved."""

        async def follow() -> None:
            path, line = split_line(local_path(target))
            if await self._media.sources.is_source(path):
                view(OpenFile(path, line))
            else:
                self.save(target)

        if kind_of(local_path(target)) is Kind.PDF:
            self.preview(target, None)
        else:
            tasks.start(follow(), self._say)

    def save(self, target: str) -> None:
        def copy(destination: Path) -> None:
            Saving(self._media.gate, target, destination, self._say, self._canvas.window())

        async def choose() -> None:
            await self._media.gate.size(target)
            choose_destination(self._canvas, file_name(local_path(target)), copy)

        tasks.start(choose(), partial(self._refuse, target, None))

    def preview(self, target: str, card: Key | None) -> None:
        async def show() -> None:
            from loop_desktop.ui.viewers.pdf import PdfViewer

            folder = TemporaryDirectory(prefix="loop-desktop-", ignore_cleanup_errors=True)
            try:
                await self._media.gate.copy_for_decoder(target, Path(folder.name, "copy.pdf"), lambda _: None)
                name = file_name(local_path(target))
                viewer = PdfViewer(self._canvas.context, name, Path(folder.name, "copy.pdf"), self._canvas)
            except BaseException:
                folder.cleanup()
                raise
            viewer.finished.connect(lambda: folder.cleanup())
            viewer.save_requested.connect(lambda: self.save(target))
            viewer.open()

        tasks.start(show(), partial(self._refuse, target, card))

    def play(self, key: Key, target: str) -> None:
        try:
            from loop_desktop.ui.timeline.playback import Playback
        except ImportError as error:
            # On Linux, Qt Multimedia needs system libraries that the rest of Qt does not.
            self._refuse(target, key, tr("It cannot be played: {reason}.", reason=error))
            return
        if self.playback and self._media.cards.playing == key:
            self.playback.panel.toggle()
        else:
            self._media.cards.stopping.emit()
            self.playback = Playback(self._canvas, self._media, key, target)

    def _refuse(self, target: str, card: Key | None, problem: str) -> None:
        if card:
            self._media.cards.note(card, problem)
        else:
            self._say(f"{file_name(local_path(target))}: {problem}")

    def _gallery(self, row: GalleryRow, number: int) -> ImageViewer:
        thumbnails = self._media.thumbnails

        async def load(picture: Picture) -> Shown:
            thumbnails.ask_for(row.key, picture)
            data, image_format = await self._media.gate.image(picture.target, picture.data)
            return Shown(await decode(data, image_format), data, image_format)

        def slide(picture: Picture) -> Slide:
            asks = picture.is_remote() and thumbnails.waits(row.key, picture)
            return Slide(picture.label(), partial(load, picture), picture.target if asks else "")

        return ImageViewer(self._canvas.context, list(map(slide, row.pictures)), number, self._canvas)

    def _show(self, viewer: QDialog, key: Key, target: int | None) -> None:
        def return_focus() -> None:
            self._canvas.attention.focus(key, by_keyboard=True)
            self._canvas.attention.focused_spot = None if target is None else (key, target)
            self._canvas.activateWindow()
            self._canvas.setFocus()
            self._canvas.refresh()

        viewer.finished.connect(return_focus)
        viewer.open()
