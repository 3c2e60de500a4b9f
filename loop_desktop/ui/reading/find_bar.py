"""The find bar. It floats over the chat, so that opening it moves nothing."""

import re

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit

from loop_desktop.host.language import tr
from loop_desktop.timeline.find import MOST_MATCHES, Match, pattern_for
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.reading.finder import Finder
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.widgets.buttons import IconButton
from loop_desktop.ui.widgets.plain_text import LineLabel

WIDEST = 440
MARGIN = 10
TYPING_MS = 120


class FindBar(QFrame):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.viewport())
        self.finder = Finder(canvas)
        self._canvas = canvas
        self._searched: tuple[str, bool, bool] | None = None
        self._left_at: tuple[tuple[str, bool, bool] | None, Match | None] = None, None
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self.setObjectName("findBar")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.field = QLineEdit(placeholderText=tr("Find in chat"))
        self.field.setAccessibleName(tr("Find in chat"))
        self.count = LineLabel("muted")
        self.match_case = IconButton(canvas.context, "case-sensitive", tr("Match case"))
        self.whole_word = IconButton(canvas.context, "whole-word", tr("Whole word"))
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 4, 5, 4)
        row.setSpacing(1)
        row.addWidget(self.field, 1)
        row.addWidget(self.count)
        row.addSpacing(6)
        for option in (self.match_case, self.whole_word):
            option.setCheckable(True)
            option.toggled.connect(self._search)
            row.addWidget(option)
        for icon, title, handler in (
            ("chevron-up", tr("Previous match"), lambda: self.step(-1)),
            ("chevron-down", tr("Next match"), lambda: self.step(1)),
            ("x", tr("Close"), self.dismiss),
        ):
            button = IconButton(canvas.context, icon, title)
            button.clicked.connect(handler)
            row.addWidget(button)
        self.field.textEdited.connect(lambda: self._typing.start())
        self._typing.timeout.connect(self._search)
        self.finder.changed.connect(self._show_count)
        canvas.viewport().installEventFilter(self)

    def open(self, text: str | None = None, near: str | None = None) -> None:
        """Show the bar. Given a text, search for it from a message on and leave the keys with the chat."""
        self._appear()
        if text is None:
            self.field.selectAll()
            self.field.setFocus()
            self._search()
        else:
            self.field.setText(text)
            self._find(near)

    def dismiss(self) -> None:
        self._typing.stop()
        self._left_at = self._searched, self.finder.current
        self._searched = None
        self._canvas.port.covered = 0
        self.finder.find(None)
        self.finder.fold_what_it_opened()
        self._canvas.setFocus()
        self.hide()

    def step(self, direction: int) -> None:
        if self._wanted() == self._searched:
            self.finder.step(direction)
        elif self._wanted() == self._left_at[0] and (match := self._left_at[1]) and self._is_in_sight(match):
            self._appear()
            self.finder.resume(self._take_pattern(), match, direction)
        else:
            self.open(self.field.text() or None)

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        """No key goes on to the timeline from here."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F3):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() == Qt.Key.Key_Down:
            self._canvas.setFocus()

    def _is_in_sight(self, match: Match) -> bool:
        """The match's own row may have been folded away."""
        return any(key.message == match.key.message for key in self._canvas.drawn)

    def _wanted(self) -> tuple[str, bool, bool]:
        return self.field.text(), self.match_case.isChecked(), self.whole_word.isChecked()

    def _search(self) -> None:
        if self._wanted() != self._searched:
            self._find(None)

    def _find(self, near: str | None) -> None:
        self.finder.find(self._take_pattern(), near)

    def _take_pattern(self) -> re.Pattern[str] | None:
        self._searched = self._wanted()
        text, match_case, whole_word = self._searched
        if text.strip():
            return pattern_for(text, match_case=match_case, whole_word=whole_word)
        return None

    def _appear(self) -> None:
        self._place()
        self.show()
        self._canvas.port.covered = self.geometry().bottom()

    def _place(self) -> None:
        room = self._canvas.viewport().width()
        width = min(WIDEST, room - 2 * MARGIN)
        self.setGeometry(room - width - MARGIN, MARGIN, width, self.sizeHint().height())

    def _show_count(self) -> None:
        finder = self.finder
        if len(finder.matches) >= MOST_MATCHES:
            total = f"{MOST_MATCHES}+"
        else:
            total = str(len(finder.matches))
        if finder.matches:
            if finder.current in finder.matches:
                number = finder.matches.index(finder.current) + 1
            else:
                number = 0
            words = tr("{number} of {total}", number=number, total=total)
        elif finder.is_searching:
            words = tr("Searching…")
        else:
            words = tr("No matches") if self.field.text().strip() else ""
        if words != self.count.text():
            self.count.setText(words)
            if words and not finder.is_searching:
                announce(self, words)
