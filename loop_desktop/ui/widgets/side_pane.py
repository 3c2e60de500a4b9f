"""Puts a panel to the right of the chat, or in its place where the window is narrow."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

NARROWEST_CHAT = 420
NARROWEST_PANEL = 400
"""With the chat and the sidebar, it fits the window of a first start."""
_GRIP = 5


class SidePane(QWidget):
    def __init__(self, body: QWidget) -> None:
        super().__init__()
        self._shares: dict[type, float] = {}
        """By kind of panel, how much of the width it gets."""
        self._body = body
        self._panel: QWidget | None = None
        body.setParent(self)
        self.setFocusProxy(body)
        self._grip = _Grip(self)

    @property
    def covers_chat(self) -> bool:
        return self._panel is not None and self.width() < NARROWEST_CHAT + NARROWEST_PANEL

    def show_panel(self, panel: QWidget | None, usual_share: float = 0.45) -> None:
        """The panel that was there is hidden, and stays its owner's."""
        old = self._panel
        self._panel = panel
        if panel:
            self._shares.setdefault(type(panel), usual_share)
            panel.setParent(self)
        self.arrange()
        if old and old is not panel:
            if old.isAncestorOf(self.window().focusWidget() or self):
                self._body.setFocus()
            old.hide()

    def hide_panel(self, panel: QWidget) -> None:
        """Another feature's panel may have taken its place already."""
        if panel is self._panel:
            self.show_panel(None)

    def move_edge(self, x: float) -> None:
        self._shares[type(self._panel)] = 1 - x / self.width()
        self.arrange()

    def arrange(self) -> None:
        width = self.width()
        edge = width
        if self._panel and not self.covers_chat:
            edge = min(
                max(NARROWEST_CHAT, round(width * (1 - self._shares[type(self._panel)]))), width - NARROWEST_PANEL
            )
        self._body.setGeometry(0, 0, edge, self.height())
        if self._panel:
            left = 0 if self.covers_chat else edge
            self._panel.setGeometry(left, 0, width - left, self.height())
            self._panel.show()
        if self.covers_chat and self._panel and self._body.isAncestorOf(self.window().focusWidget() or self):
            self._panel.setFocus()
        self._body.setVisible(not self.covers_chat)
        self.setFocusProxy(self._panel if self._panel and self.covers_chat else self._body)
        self._grip.setGeometry(edge, 0, _GRIP, self.height())
        self._grip.setVisible(edge < width)
        self._grip.raise_()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self.arrange()


class _Grip(QWidget):
    def __init__(self, pane: SidePane) -> None:
        super().__init__(pane)
        self._pane = pane
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.hide()

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        self._pane.move_edge(self.mapToParent(event.position()).x())
