"""Choosing a folder or a file on any machine."""

import asyncio
import posixpath
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.requests import machines
from loop_desktop.core.requests.machines import FolderListing
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import icon
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.file_dialog import FileDialog

Chosen = Callable[[str], object]


def choose_path(
    parent: QWidget, context: Context, core: MachineCore, title: str, start: str, chosen: Chosen, *, file: bool = False
) -> None:
    """Without a `start`, it begins in that machine's home folder."""
    if core.machine:
        FarBrowser(parent, context, core, title, chosen, wants_file=file).open_at(start or "~")
        return
    dialog = FileDialog(parent, title, start or str(Path.home()))
    dialog.setFileMode(FileDialog.FileMode.ExistingFile if file else FileDialog.FileMode.Directory)
    dialog.fileSelected.connect(lambda path: chosen(str(Path(path))))
    dialog.open()


class FarBrowser(ConfirmDialog):
    def __init__(
        self, parent: QWidget, context: Context, core: MachineCore, title: str, chosen: Chosen, *, wants_file: bool
    ) -> None:
        verb = tr("Choose") if wants_file else tr("Choose this folder")
        super().__init__(parent, title, tr("On {machine}", machine=core.machine), verb, lambda: chosen(self._choice()))
        self._context = context
        self._core = core
        self._wants_file = wants_file
        self._listing = FolderListing("", [], [])
        self._looking: asyncio.Task[None] | None = None
        self.path = QLineEdit()
        self.path.setAccessibleName(tr("Folder"))
        up = IconButton(context, "arrow-up", tr("Go to the folder above"))
        self.names = QListWidget()
        self.names.setUniformItemSizes(True)
        self.names.setObjectName("names")
        self.names.setAccessibleName(tr("Contents"))
        self.problem = plain_text.StatusLabel()
        self.problem.hide()
        top = QHBoxLayout()
        top.addWidget(self.path, 1)
        top.addWidget(up)
        self.column.insertLayout(2, top)
        self.column.insertWidget(3, self.names, 1)
        self.column.insertWidget(4, self.problem)
        self.resize(min(560, parent.window().width() - 16), min(480, parent.window().height() - 16))
        self.yes.setEnabled(False)
        up.clicked.connect(self._go_up)
        self.path.textEdited.connect(self._offer_choice)
        self.names.itemActivated.connect(self._enter)
        self.names.currentRowChanged.connect(self._offer_choice)
        self.finished.connect(self._stop)
        self.names.setFocus()

    def open_at(self, folder: str) -> None:
        self._go(folder)
        self.open()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        """Enter goes into a folder. With Ctrl it chooses."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Backspace and self.names.hasFocus():
            self._go_up()
        elif not is_enter or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)
        elif self.path.hasFocus():
            self._go(self.path.text().strip())

    def _go(self, folder: str) -> None:
        async def look() -> None:
            self._show(await machines.folder_listing(self._core, folder))

        self._stop()
        self._looking = tasks.start(look(), self.problem.complain)

    def _go_up(self) -> None:
        self._go(posixpath.dirname(self._listing.path))

    def _enter(self) -> None:
        if self._is_file_current():
            self.accept()
        else:
            self._go(self._current_path())

    def _show(self, listing: FolderListing) -> None:
        self._listing = listing
        self.problem.say("")
        self.path.setText(listing.path)
        self.names.clear()
        for icon_name, names in ("folder", listing.folders), ("file", listing.files if self._wants_file else []):
            picture = icon(icon_name, self._context.theme["muted"])
            for name in names:
                self.names.addItem(QListWidgetItem(picture, name))
        self._offer_choice()

    def _offer_choice(self) -> None:
        is_listed = self.path.text() == self._listing.path
        self.yes.setEnabled(is_listed and (self._is_file_current() or not self._wants_file))

    def _is_file_current(self) -> bool:
        return self.names.currentRow() >= len(self._listing.folders)

    def _current_path(self) -> str:
        listing = self._listing
        return posixpath.join(listing.path, [*listing.folders, *listing.files][self.names.currentRow()])

    def _choice(self) -> str:
        return self._current_path() if self._wants_file else self._listing.path

    def _stop(self) -> None:
        if self._looking:
            self._looking.cancel()
