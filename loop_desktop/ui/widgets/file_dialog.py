"""Choosing files: the system's dialog, or else Qt's own with our icons."""

from PySide6.QtWidgets import QAbstractButton, QFileDialog, QWidget

from loop_desktop.ui.base.icons import icon

_BUTTONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus",
    "listModeButton": "layout-grid",
    "detailModeButton": "list",
}


class FileDialog(QFileDialog):
    def __init__(self, parent: QWidget, title: str, folder: str) -> None:
        super().__init__(parent, title, folder)
        self.finished.connect(self.deleteLater)
        colour = self.palette().placeholderText().color()
        # The system's dialog has none of these.
        for name, icon_name in _BUTTONS.items():
            if button := self.findChild(QAbstractButton, name):
                button.setIcon(icon(icon_name, colour))
                self.resize(720, 480)
