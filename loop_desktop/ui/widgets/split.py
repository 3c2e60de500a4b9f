"""Puts the sidebar beside the chat, or over it where the window is narrow."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QVBoxLayout, QWidget

from loop_desktop.host.language import tr

SIDEBAR_WIDTH = 264
NARROW = 768


class Split(QWidget):
    """The sidebar's place is kept from the start, so that nothing moves when it is filled."""

    arranged = Signal()

    def __init__(self, body: QWidget) -> None:
        super().__init__()
        self.wanted = False
        self._floating = False
        self._body = body
        body.setParent(self)
        self._backdrop = QPushButton(self)
        self._backdrop.setObjectName("backdrop")
        self._backdrop.setAccessibleName(tr("Close the sidebar"))
        self._backdrop.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._backdrop.clicked.connect(self.retreat)
        self.side = QFrame(self)
        self.side.setObjectName("sidebar")
        self._slot = QVBoxLayout(self.side)
        self._slot.setContentsMargins(0, 0, 1, 0)
        self.arrange()

    @property
    def docked(self) -> bool:
        return self.wanted and self.width() >= NARROW

    def fill(self, sidebar: QWidget) -> None:
        self._slot.addWidget(sidebar)
        self.side.setFocusProxy(sidebar)
        sidebar.show()

    def toggle(self) -> None:
        if self.width() >= NARROW:
            self.wanted = not self.wanted
        else:
            self._floating = not self._floating
        self.arrange()
        if self.side.isVisible():
            self.side.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def reveal(self) -> None:
        if not self.side.isVisible():
            self.toggle()

    def retreat(self) -> None:
        self._floating = False
        self.arrange()

    def arrange(self) -> None:
        self._floating &= self.width() < NARROW
        left = SIDEBAR_WIDTH if self.docked else 0
        shown = self.docked or self._floating
        if not shown and self.side.isAncestorOf(self.window().focusWidget() or self):
            self._body.setFocus()
        self._body.setGeometry(left, 0, self.width() - left, self.height())
        self._backdrop.setGeometry(self.rect())
        self._backdrop.setVisible(self._floating)
        self.side.setGeometry(0, 0, SIDEBAR_WIDTH, self.height())
        self.side.setVisible(shown)
        self.arranged.emit()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self.arrange()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        event.setAccepted(event.key() == Qt.Key.Key_Escape)
        if event.isAccepted():
            self._body.setFocus()
            self.retreat()
