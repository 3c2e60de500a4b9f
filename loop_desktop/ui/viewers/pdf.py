"""A PDF's pages. Its links and scripts do nothing."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtPdf import QPdfDocument
from PySide6.QtPdfWidgets import QPdfView
from PySide6.QtWidgets import QWidget

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.viewers.bar import Viewer

STEP = 1.25


class PdfViewer(Viewer):
    save_requested = Signal()

    def __init__(self, context: Context, name: str, path: Path, parent: QWidget) -> None:
        """Raise `UserError` if the file cannot be shown."""
        document = QPdfDocument()
        error = document.load(str(path))
        if error == QPdfDocument.Error.IncorrectPassword:
            raise UserError(tr("The PDF needs a password."))
        if error != QPdfDocument.Error.None_ or not document.pageCount():
            raise UserError(tr("The PDF is damaged."))
        super().__init__(context, parent)
        self.pages = QPdfView(self)
        self.document = document
        document.setParent(self)
        self.pages.setObjectName("pages")
        self.pages.setDocument(document)
        self.pages.setPageMode(QPdfView.PageMode.MultiPage)
        self.pages.setZoomMode(QPdfView.ZoomMode.FitToWidth)
        palette = self.pages.palette()
        palette.setColor(QPalette.ColorRole.Dark, context.theme["sidebar"])
        self.pages.setPalette(palette)
        self.column.addWidget(self.pages)
        self.describe(name, plural(document.pageCount(), "{n} page", "{n} pages"))
        self.add_button("zoom-out", tr("Zoom out"), lambda: self._zoom(1 / STEP))
        self.add_button("zoom-in", tr("Zoom in"), lambda: self._zoom(STEP))
        self.add_button("download", tr("Save As"), self.save_requested.emit)
        self.add_button("x", tr("Close"), self.reject)
        self.finished.connect(lambda: document.close())
        self.pages.setFocus()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if event.key() in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self._zoom(1 / STEP if event.key() == Qt.Key.Key_Minus else STEP)
        elif event.key() == Qt.Key.Key_0:
            self.pages.setZoomMode(QPdfView.ZoomMode.FitToWidth)
        else:
            super().keyPressEvent(event)

    def _zoom(self, factor: float) -> None:
        zoom = self.pages.zoomFactor()
        if self.pages.zoomMode() != QPdfView.ZoomMode.Custom:
            width = self.document.pagePointSize(0).width() * self.screen().logicalDotsPerInch() / 72
            zoom = self.pages.viewport().width() / max(1, width)
        self.pages.setZoomMode(QPdfView.ZoomMode.Custom)
        self.pages.setZoomFactor(min(6, max(0.2, zoom * factor)))
