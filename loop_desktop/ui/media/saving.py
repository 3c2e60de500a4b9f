"""Save As: choosing a place, and showing the progress of a large copy."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QProgressBar, QPushButton, QVBoxLayout, QWidget

from loop_desktop.files.gate import Gate
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.file_dialog import FileDialog

_STEPS = 1000


def choose_destination(parent: QWidget, name: str, chosen: Callable[[Path], object]) -> None:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DownloadLocation)
    dialog = FileDialog(parent, tr("Save As"), folder if Path(folder).is_dir() else str(Path.home()))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(re.sub(r'[\0-\x1f/\\:*?"<>|\u202a-\u202e\u2066-\u2069]', "_", name))
    dialog.fileSelected.connect(lambda path: chosen(Path(path)))
    dialog.open()


class Saving(QDialog):
    """One copy. It shows itself only if the first range is not also the last, and goes on while the user reads."""

    def __init__(self, gate: Gate, target: str, destination: Path, say: Callable[[str], None], parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Save As"))
        self.setMinimumWidth(360)
        self.bar = QProgressBar(maximum=_STEPS, textVisible=False)
        cancel = QPushButton(tr("Cancel"))
        cancel.clicked.connect(self.reject)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 18, 20, 16)
        column.setSpacing(12)
        column.addWidget(plain_text.label(tr("Saving {name}…", name=destination.name)))
        column.addWidget(self.bar)
        column.addWidget(cancel, 0, Qt.AlignmentFlag.AlignRight)

        async def copy() -> None:
            await gate.save(target, destination, self._report)
            say(tr("Saved {name}", name=destination.name))
            self.accept()

        def failed(problem: str) -> None:
            say(tr("{name} was not saved. {reason}", name=destination.name, reason=problem))
            self.accept()

        task = tasks.start(copy(), failed)
        self._task = task
        self.rejected.connect(lambda: task.cancel())
        self.destroyed.connect(lambda: task.cancel())

    def _report(self, fraction: float) -> None:
        self.bar.setValue(round(fraction * _STEPS))
        if fraction < 1:
            self.show()
