"""Buttons that follow the theme."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QToolButton, QWidget

from loop_desktop.ui.context import Context
from loop_desktop.ui.icons import icon


class IconButton(QToolButton):
    def __init__(self, context: Context, icon_name: str, title: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._context = context
        self._icon_name = icon_name
        self.setToolTip(title)
        self.setAccessibleName(title)
        self.setIconSize(QSize(16, 16))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.toggled.connect(self._tint)
        context.changed.connect(self._tint)
        self._tint()

    def _tint(self) -> None:
        self.setIcon(icon(self._icon_name, self._context.theme["accent" if self.isChecked() else "muted"]))
