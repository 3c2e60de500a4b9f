"""A drop-down list."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate

from loop_desktop.ui.base.icons import draw_icon


class Select(QComboBox):
    """A style sheet can name an arrow only by a file, which could not follow the theme."""

    def __init__(self, *, editable: bool = False) -> None:
        super().__init__(editable=editable)
        self.setObjectName("select")
        # The stock delegate draws menu items, which a style sheet does not reach.
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMaxVisibleItems(12)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        """Scrolling a page past it must not change its value."""
        event.ignore()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            centre = QPointF(self.width() - 16, self.height() / 2)
            draw_icon(painter, "chevron-down", self.palette().placeholderText().color(), centre, 14)
