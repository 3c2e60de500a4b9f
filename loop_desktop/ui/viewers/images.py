"""Pictures and diagrams at full size."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QByteArray, QPointF, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QKeyEvent, QKeySequence, QMovie, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractButton, QPushButton, QVBoxLayout, QWidget
from shiboken6 import isValid

from loop_desktop.files.threads import in_thread
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.media.saving import choose_destination
from loop_desktop.ui.viewers.bar import Viewer
from loop_desktop.ui.viewers.zoom import STEP, ZoomView
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.toast import Toast

PAN_STEP = 80


class Shown(NamedTuple):
    image: QImage
    data: bytes
    format: str
    drawn_size: QSizeF | None = None
    """A diagram's size in the conversation."""


class Slide(NamedTuple):
    name: str
    load: Callable[[], Awaitable[Shown]]
    address: str = ""
    """Set if loading means fetching this address, which the user has not yet asked for."""


class ImageViewer(Viewer):
    def __init__(self, context: Context, slides: list[Slide], number: int, parent: QWidget) -> None:
        super().__init__(context, parent)
        self.number = number
        self.shown: Shown | None = None
        self.movie: QMovie | None = None
        self._slides = slides
        self._loading: asyncio.Task[None] | None = None
        self.view = ZoomView()
        self.message = plain_text.label("", "lead")
        self.load_button = QPushButton(tr("Load image"))
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.load_button.clicked.connect(self._consent)
        middle = QVBoxLayout(self.view)
        middle.addStretch()
        middle.addWidget(self.message)
        middle.addWidget(self.load_button, 0, Qt.AlignmentFlag.AlignCenter)
        middle.addStretch()
        self.column.addWidget(self.view)
        if len(slides) > 1:
            self.add_button("chevron-left", tr("Previous image"), lambda: self._step(-1))
            self.add_button("chevron-right", tr("Next image"), lambda: self._step(1))
        self.add_button("copy", tr("Copy image"), self._copy)
        self.add_button("download", tr("Save As"), self._save)
        self.add_button("x", tr("Close"), self.reject)
        self.toast = Toast(self)
        self.finished.connect(self._clear)
        context.changed.connect(self._redraw)
        self.view.setFocus()
        self._step(0)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        view = self.view
        key = Qt.Key
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier or len(self._slides) == 1
        action = {
            key.Key_Left: lambda: view.pan(QPointF(PAN_STEP, 0)) if shifted else self._step(-1),
            key.Key_Right: lambda: view.pan(QPointF(-PAN_STEP, 0)) if shifted else self._step(1),
            key.Key_Up: lambda: view.pan(QPointF(0, PAN_STEP)),
            key.Key_Down: lambda: view.pan(QPointF(0, -PAN_STEP)),
            key.Key_Plus: lambda: view.zoom_to(view.zoom * STEP),
            key.Key_Equal: lambda: view.zoom_to(view.zoom * STEP),
            key.Key_Minus: lambda: view.zoom_to(view.zoom / STEP),
            key.Key_0: lambda: view.zoom_to(1),
            key.Key_Space: self._activate,
            key.Key_Return: self._activate,
            key.Key_Enter: self._activate,
        }.get(Qt.Key(event.key()))
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.matches(QKeySequence.StandardKey.Save):
            self._save()
        elif action:
            action()
        else:
            super().keyPressEvent(event)

    def _activate(self) -> None:
        button = self.focusWidget()
        if isinstance(button, QAbstractButton):
            button.click()
        elif self.load_button.isVisible():
            self._consent()
        else:
            self.view.toggle_detail(self.view.sceneRect().center())

    def _consent(self) -> None:
        self._slides[self.number] = self._slides[self.number]._replace(address="")
        self.view.setFocus()
        self._step(0)

    def _redraw(self) -> None:
        if self.shown and self.shown.drawn_size:
            self._step(0)

    def _clear(self) -> None:
        if self._loading:
            self._loading.cancel()
        if self.movie:
            self.movie.stop()
            self.movie.deleteLater()
        self.shown = None
        self.movie = None
        self.view.show_image(QPixmap())

    def _step(self, step: int) -> None:
        self._clear()
        count = len(self._slides)
        self.number = (self.number + step) % count
        slide = self._slides[self.number]
        self.describe(slide.name, tr("{number} of {count}", number=self.number + 1, count=count) if count > 1 else "")
        self.view.setAccessibleName(slide.name)
        self.load_button.setVisible(bool(slide.address))
        self.message.setText(slide.address[:300] or tr("Loading…"))
        self.message.show()
        if not slide.address:
            task = tasks.start(self._load(slide), self.message.setText)
            self._loading = task
            self.destroyed.connect(lambda: task.cancel())

    async def _load(self, slide: Slide) -> None:
        shown = await slide.load()
        self.shown = shown
        self.message.hide()
        self.view.show_image(QPixmap.fromImage(shown.image), shown.drawn_size)
        if shown.format in ("gif", "webp"):
            movie = QMovie(self)
            self.movie = movie
            buffer = QBuffer(movie)
            buffer.setData(QByteArray(shown.data))
            movie.setFormat(shown.format.encode())
            movie.setDevice(buffer)
            if movie.frameCount() > 1:
                movie.frameChanged.connect(lambda: self.view.show_frame(movie.currentPixmap()))
                movie.start()

    def _opaque(self, shown: Shown) -> QImage:
        """A diagram's ink suits only the background that it was drawn for."""
        if not shown.drawn_size:
            return shown.image
        image = QImage(shown.image.size(), QImage.Format.Format_RGB32)
        image.fill(self.context.theme["surface"])
        with QPainter(image) as painter:
            painter.drawImage(0, 0, shown.image)
        return image

    def _copy(self) -> None:
        if self.shown:
            QGuiApplication.clipboard().setImage(self._opaque(self.shown))
            self.toast.say(tr("Copied"))

    def _save(self) -> None:
        if shown := self.shown:
            name = self._slides[self.number].name
            suffixes = (".jpeg", ".jpg") if shown.format == "jpeg" else (f".{shown.format}",)
            name += "" if name.lower().endswith(suffixes) else suffixes[-1]
            choose_destination(self, name, lambda path: tasks.start(self._write(shown, path), self._say))

    def _say(self, words: str) -> None:
        if isValid(self):
            self.toast.say(words)
        else:
            self.context.show_toast(words)

    async def _write(self, shown: Shown, path: Path) -> None:
        image = self._opaque(shown)
        try:
            data = await in_thread(lambda: _png(image)) if shown.drawn_size else shown.data
            await in_thread(lambda: write_atomically(path, data, private=False))
        except OSError as error:
            raise UserError(tr("{path} cannot be written: {reason}.", path=path, reason=reason(error))) from error
        self._say(tr("Saved {name}", name=path.name))


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())
