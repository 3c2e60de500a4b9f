"""Finding text in a terminal and its history."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit

from loop_desktop.host.language import tr
from loop_desktop.terminal.ghostty import Emulator, ScreenSearch
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.slices import Slices
from loop_desktop.ui.terminal.canvas import TerminalCanvas
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.plain_text import LineLabel

WIDEST = 360
SLICE_SECONDS = 0.01


class TerminalFindBar(QFrame):
    def __init__(self, canvas: TerminalCanvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._search: ScreenSearch | None = None
        self._searched: tuple[Emulator, str] | None = None
        self._slices = Slices(self, SLICE_SECONDS)
        self.setObjectName("findBar")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.field = QLineEdit(placeholderText=tr("Find in the terminal"))
        self.field.setAccessibleName(tr("Find in the terminal"))
        self.field.textEdited.connect(lambda: self._step(older=True))
        self.count = LineLabel("muted")
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 4, 5, 4)
        row.setSpacing(1)
        row.addWidget(self.field, 1)
        row.addWidget(self.count)
        for icon, title, handler in (
            ("chevron-up", tr("Earlier match"), lambda: self._step(older=True)),
            ("chevron-down", tr("Later match"), lambda: self._step(older=False)),
            ("x", tr("Close"), self._dismiss),
        ):
            button = IconButton(canvas.context, icon, title)
            button.clicked.connect(handler)
            row.addWidget(button)

    def open(self) -> None:
        self.place()
        self.show()
        self.field.selectAll()
        self.field.setFocus()

    def place(self) -> None:
        width = min(WIDEST, self._canvas.width() - 28)
        self.setGeometry(self._canvas.width() - width - 16, 6, width, self.sizeHint().height())

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        """No key goes on from here to the shell."""
        if event.key() == Qt.Key.Key_Escape:
            self._dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(older=not event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

    def keyReleaseEvent(self, event: QKeyEvent, /) -> None:
        event.accept()

    def _dismiss(self) -> None:
        self._slices.clear()
        self._canvas.setFocus()
        self.hide()

    def _step(self, *, older: bool) -> None:
        self._slices.clear()
        self._slices.add("find", self._find(older=older))
        self._slices.run()

    def _find(self, *, older: bool) -> Iterator[None]:
        wanted = self._canvas.emulator, self.field.text()
        if self._search is None or wanted != self._searched:
            self._searched = wanted
            self._search = ScreenSearch(*wanted)
        yield from self._search.steps()
        number, total = self._search.select(older=older)
        words = tr("{number} of {total}", number=number, total=total) if total else tr("No matches")
        self.count.setText(words if self.field.text() else "")
        announce(self, self.count.text())
        self._canvas.refresh()
