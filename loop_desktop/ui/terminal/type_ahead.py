"""Keeps what is typed while a shell starts, which would otherwise be sent as a prompt or run as shortcuts."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from loop_desktop.ui.base.keymap import Keymap


class TypeAhead(QObject):
    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._keymap = keymap
        self._keys: list[QKeyEvent] = []

    @contextmanager
    def taking_from(self, widget: QWidget) -> Iterator[None]:
        widget.installEventFilter(self)
        try:
            yield
        finally:
            if isValid(widget):
                widget.removeEventFilter(self)

    def type_into(self, widget: QWidget) -> None:
        for key in self._keys:
            QApplication.sendEvent(widget, key)

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if not isinstance(event, QKeyEvent) or self._keymap.passes_terminal(event):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._keys.append(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
        event.accept()
        return True
