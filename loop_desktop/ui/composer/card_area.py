"""The part of a card that scrolls when the card has no more room."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QSizePolicy, QVBoxLayout, QWidget


class CardArea(QScrollArea):
    """As tall as what is in `column`, but it gives way, down to `least`."""

    least = 34

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        content = QWidget()
        self.column = QVBoxLayout(content)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)
        self.column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setWidget(content)

    def sizeHint(self) -> QSize:
        return QSize(100, self._height_at(self._inner_width()) + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(1, self.least))

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self._fit()

    def _inner_width(self) -> int:
        return self.width() - 2 * self.frameWidth()

    def _height_at(self, width: int) -> int:
        if self.column.hasHeightForWidth():
            return self.column.totalHeightForWidth(width)
        return self.column.totalSizeHint().height()

    def _fit(self) -> None:
        """Left to itself, a scroll area makes wrapped text as tall as it would be at its narrowest."""
        width = self._inner_width()
        if self._height_at(width) > self.height() - 2 * self.frameWidth():
            width -= self.verticalScrollBar().sizeHint().width()
        if content := self.widget():
            content.resize(width, self._height_at(width))
        self.updateGeometry()
