"""Putting a selection, a row or a message on the clipboard, and showing how that went."""

import sys
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

from loop_desktop.conversation.messages import source_text
from loop_desktop.host.language import tr
from loop_desktop.timeline.rows import Key
from loop_desktop.timeline.text import Position, text_between
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.slices import Slices
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.timeline.navigation import Navigation
from loop_desktop.ui.timeline.rows.shapes import copy_outcome

FEEDBACK_MS = 3000
SLICE_SECONDS = 0.03


class Copying(QObject):
    def __init__(self, canvas: Canvas, navigation: Navigation) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._navigation = navigation
        self._slices = Slices(self, SLICE_SECONDS)
        self._feedback: dict[Key, QTimer] = {}

    def register(self, commands: Commands) -> None:
        commands.register("copy", self._copy_selection)
        commands.register("copy_markdown", self._copy_markdown)
        commands.register("copy_row", self._copy_row)
        commands.register("copy_message", self._copy_message)
        commands.register("select_all", self._select_all)

    def selected_ends(self) -> tuple[Position | None, Position | None] | None:
        """Return the selection's ends in reading order; both are None for the whole chat."""
        attention = self._canvas.attention
        rows = self._canvas.timeline.rows
        if attention.everything:
            return None, None
        ends = attention.selected_range(rows)
        return ends and (Position(rows[ends[0][0]].key, ends[0][1]), Position(rows[ends[1][0]].key, ends[1][1]))

    def copy(self, text: str, button: Key | None = None) -> None:
        """The row with the `button` that was pressed shows the outcome; without one, the window does."""
        self._slices.clear()
        context = self._canvas.context
        succeeded = context.desktop.copy(text)
        if button:
            self._show_outcome(button, succeeded)
        if button and succeeded:
            announce(self._canvas, copy_outcome(succeeded))
        else:
            context.show_toast(copy_outcome(succeeded))

    def _select_all(self) -> None:
        self._canvas.attention.everything = True
        self._canvas.refresh()

    def _copy_selection(self) -> None:
        self._canvas.settle()
        if not (ends := self.selected_ends()):
            self._copy_row()
            return
        self._slices.add("copy", self._gather(*ends))
        self._slices.run()
        if "copy" in self._slices:
            self._canvas.context.show_toast(tr("Copying…"))

    def _gather(self, start: Position | None, end: Position | None) -> Iterator[None]:
        texts = []
        for text in text_between(self._canvas.timeline, start, end):
            texts.append(text)
            yield
        self.copy("".join(texts))

    def _copy_markdown(self) -> None:
        from loop_desktop.export.as_markdown import markdown_between

        self._canvas.settle()
        row = self._canvas.attention.focused
        if ends := self.selected_ends() or (row and (Position(row, 0), Position(row, sys.maxsize))):
            self.copy(markdown_between(self._canvas.timeline, *ends))

    def _copy_row(self) -> None:
        target = self._navigation.focused_target()
        layout = self._navigation.focused_layout()
        if target and (target.text or target.address):
            self.copy(target.text() if target.text else target.address)
        elif layout:
            self.copy(layout.copy_text())

    def _copy_message(self) -> None:
        focused = self._canvas.attention.focused
        message = self._canvas.timeline.conversation.message(focused.message) if focused else None
        if message:
            text = source_text(message) or message.error
            if text:
                self.copy(text)
            else:
                self._canvas.context.show_toast(tr("This message has no text to copy."))

    def _show_outcome(self, button: Key, succeeded: bool) -> None:
        if button not in self._feedback:
            self._feedback[button] = QTimer(self, singleShot=True, interval=FEEDBACK_MS)
            self._feedback[button].timeout.connect(lambda: self._clear_outcome(button))
        self._feedback[button].start()
        self._canvas.attention.copied[button] = succeeded
        self._canvas.refresh()

    def _clear_outcome(self, button: Key) -> None:
        self._feedback.pop(button).deleteLater()
        del self._canvas.attention.copied[button]
        self._canvas.refresh()
