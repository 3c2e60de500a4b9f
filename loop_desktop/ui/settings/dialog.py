"""All settings on one scrolling page."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QPushButton, QScrollArea, QVBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.settings_form import SettingsForm
from loop_desktop.ui.widgets.settings_page import SettingsPage


class SettingsDialog(QDialog):
    def __init__(self, context: Context, pages: Sequence[SettingsPage], problem: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Settings"))
        self.resize(min(580, parent.width()), min(820, parent.height() - 24))
        form = SettingsForm(context)
        if problem:
            form.add_field("problem", plain_text.label(problem, "problem"))
        for page in pages:
            form.add_heading(page.title)
            page.fill(form)
        self.fields = form.fields
        area = QScrollArea(widgetResizable=True)
        area.setObjectName("bare")
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setWidget(form)
        self._area = area
        frame = QVBoxLayout(self)
        frame.setContentsMargins(0, 0, 0, 0)
        frame.addWidget(area)

    def reveal(self, field: str) -> None:
        widget = self.fields[field]
        middle = widget.geometry().center()
        self._area.ensureVisible(0, middle.y(), 0, self._area.height() // 2)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        """No button is the default one, which Enter in any field would press."""
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(focused, QPushButton):
            focused.click()
        else:
            super().keyPressEvent(event)
