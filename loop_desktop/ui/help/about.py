"""What the program is, and what a bug report needs to say of it."""

import platform

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from loop_desktop import __version__
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.timeline.rows.shapes import copy_outcome
from loop_desktop.ui.widgets import plain_text


class AboutDialog(QDialog):
    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("About Loop Desktop"))
        self.setFixedWidth(400)
        name = f"Loop Desktop {__version__}"
        system = f"{platform.system()} {platform.release()} · Python {platform.python_version()} · Qt {qVersion()}"
        purpose = tr("One window for your coding agents. It is independent, and does not come from the makers of Loop.")
        folder = tr("Your settings, chats and error log are in {path}", path=context.settings.path.parent)
        self.setAccessibleDescription(f"{name}. {purpose} {folder}")
        copy = QPushButton(tr("Copy version details"))
        copy.clicked.connect(lambda: context.show_toast(copy_outcome(context.desktop.copy(f"{name} · {system}"))))
        close = QPushButton(tr("Close"), default=True)
        close.setObjectName("primary")
        close.clicked.connect(self.accept)
        buttons = QHBoxLayout()
        buttons.addWidget(copy)
        buttons.addStretch(1)
        buttons.addWidget(close)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 18, 20, 16)
        column.setSpacing(12)
        for text, look in ((name, "question"), (purpose, ""), (folder, "muted"), (system, "muted")):
            label = plain_text.label(text, look)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            column.addWidget(label)
        column.addLayout(buttons)
        close.setFocus()
