"""Choosing a format and a file to export a chat to."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QPushButton,
    QRadioButton,
    QVBoxLayout,
)

from loop_desktop.export.in_background import export_to
from loop_desktop.export.secrets import masked_in_words
from loop_desktop.host.language import tr, translatable
from loop_desktop.ui.base import tasks
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.file_dialog import FileDialog

FORMATS = {
    "md": translatable("Markdown"),
    "html": translatable("Web page"),
    "pdf": translatable("PDF"),
    "png": translatable("Picture"),
    "txt": translatable("Plain text"),
    "json": translatable("JSON"),
}


class ExportDialog(QDialog):
    def __init__(self, canvas: TimelineView) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Export chat"))
        self.setMinimumWidth(340)
        column = QVBoxLayout(self)
        column.setContentsMargins(22, 18, 22, 18)
        column.setSpacing(9)
        column.addWidget(plain_text.label(tr("Export chat"), "title"))
        self.formats = QButtonGroup(self)
        for number, (suffix, title) in enumerate(FORMATS.items()):
            button = QRadioButton(f"{tr(title)} (.{suffix})")
            self.formats.addButton(button, number)
            column.addWidget(button)
        self.formats.button(0).setChecked(True)
        self.formats.button(0).setFocus()
        self.tools = QCheckBox(tr("Include tool parameters and output"))
        self.thinking = QCheckBox(tr("Include thinking"))
        self.thinking.setChecked(canvas.timeline.display.thinking)
        self.secrets = QCheckBox(tr("Keep passwords and keys readable"))
        cancel = QPushButton(tr("Cancel"))
        save = QPushButton(tr("Save as…"), default=True)
        save.setObjectName("primary")
        cancel.clicked.connect(self.reject)
        save.clicked.connect(self._choose_file)
        buttons = QHBoxLayout()
        buttons.addStretch(1)
        buttons.addWidget(cancel)
        buttons.addWidget(save)
        column.addSpacing(8)
        column.addWidget(self.tools)
        column.addWidget(self.thinking)
        column.addWidget(self.secrets)
        column.addSpacing(8)
        column.addLayout(buttons)

    def _choose_file(self) -> None:
        suffix = list(FORMATS)[self.formats.checkedId()]
        name = " ".join(re.findall(r"[\w-]+", self._canvas.title()))[:60] or tr("Untitled chat")
        dialog = FileDialog(self, tr("Export chat"), str(Path.home() / f"{name}.{suffix}"))
        dialog.setNameFilter(f"*.{suffix}")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.fileSelected.connect(lambda chosen: self._export(Path(chosen), suffix))
        dialog.open()

    def _export(self, output: Path, suffix: str) -> None:
        context = self._canvas.context
        conversation = self._canvas.timeline.conversation
        title = self._canvas.title()
        files = self._canvas.media.source if suffix in ("html", "pdf", "png") else None
        options = ["--format", suffix, "--theme", "dark" if context.theme.dark and suffix != "pdf" else "light"]
        options += ["--tools"] * self.tools.isChecked() + ["--thinking"] * self.thinking.isChecked()
        options += ["--keep-secrets"] * self.secrets.isChecked()

        async def export() -> None:
            context.show_toast(tr("Exporting…"))
            masked = await export_to(output, conversation, options, title, files)
            saved = tr("Saved {name}", name=output.name)
            if masked:
                saved += f" · {masked_in_words(masked)}"
            context.show_toast(saved)

        tasks.start(export(), context.show_toast)
        self.accept()
