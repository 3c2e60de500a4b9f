"""A proposed plan on its approval card, so that nobody is asked about a plan that they cannot see."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from loop_desktop.host.language import tr
from loop_desktop.timeline.decisions import PlanEndRow, PlanHeaderRow
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.card_area import CardArea
from loop_desktop.ui.timeline.markdown_browser import MarkdownBrowser
from loop_desktop.ui.timeline.view import TimelineView

_PAGE_KEYS = Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class PlanCopy(CardArea):
    _editor: QWidget | None = None

    def __init__(self, context: Context, markdown: str) -> None:
        super().__init__()
        self._markdown = markdown
        self._view: TimelineView | None = None
        self.setObjectName("planCopy")
        self.setAccessibleName(tr("Plan"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.text = MarkdownBrowser(context, markdown)
        self.column.setContentsMargins(8, 6, 8, 6)
        self.column.addWidget(self.text)
        self.hide()

    def stand_in_for(self, view: TimelineView, editor: QWidget) -> None:
        """Show while the timeline's copy is not wholly in view. Page Up and Page Down in `editor` then scroll it."""
        self._view = view
        self._editor = editor
        editor.installEventFilter(self)
        view.refreshed.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        view.settle()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if watched is not self._editor:
            return super().eventFilter(watched, event)
        is_press = event.type() == QEvent.Type.KeyPress and self.isVisible()
        if is_press and isinstance(event, QKeyEvent) and event.key() in _PAGE_KEYS:
            self.keyPressEvent(event)
            return True
        return False

    def _follow(self) -> None:
        assert self._view
        assert self._editor
        is_needed = not _is_wholly_in_view(self._markdown, self._view)
        if self.hasFocus() and not is_needed:
            self._editor.setFocus()
        self.setVisible(is_needed)


def _is_wholly_in_view(markdown: str, view: TimelineView) -> bool:
    has_begun = False
    for row, y, height in view.port.placed:
        if isinstance(row, PlanHeaderRow):
            has_begun = row.plan.text.strip() == markdown.strip() and y + height // 2 >= view.port.covered
        elif has_begun and isinstance(row, PlanEndRow):
            return y <= view.port.height - view.jump_button.covered
    return False
