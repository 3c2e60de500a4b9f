"""One terminal that takes the keyboard, the mouse and the clipboard."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import (
    QClipboard,
    QContextMenuEvent,
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from loop_desktop.core.client.terminal_replica import TerminalReplica
from loop_desktop.host.language import plural, tr
from loop_desktop.terminal.ghostty import BRACKETED_PASTE, FOCUS_REPORTS
from loop_desktop.terminal.links import ScreenLink, links_in
from loop_desktop.ui.base.command_table import COMMANDS
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.reading.chooser import Chooser, Item
from loop_desktop.ui.terminal.canvas import TerminalCanvas
from loop_desktop.ui.terminal.find_bar import TerminalFindBar
from loop_desktop.ui.terminal.keys import IS_MAC, input_for
from loop_desktop.ui.terminal.pointer import TerminalPointer
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind
from loop_desktop.ui.widgets.menus import Menu

_IN_MENU = "terminal_copy", "terminal_paste", "terminal_select_all", "terminal_find", "terminal_attach"


class TerminalView(TerminalCanvas):
    link_opened = Signal(object)

    def __init__(self, context: Context, replica: TerminalReplica, run: Callable[[str], None]) -> None:
        """`run` carries out one of the window's commands."""
        super().__init__(context, replica)
        self._run = run
        self.pointer = TerminalPointer(self, self.link_opened.emit)
        self.find_bar = TerminalFindBar(self)
        self.find_bar.hide()
        self.viewport().setMouseTracking(True)
        self.commands = Commands()
        register = self.commands.register
        register("terminal_copy", self._copy, enabled=lambda: self.emulator.selected_text())
        register("terminal_paste", lambda: self._paste(QApplication.clipboard().text()))
        register("terminal_select_all", self._select_all)
        register("terminal_find", self.find_bar.open)
        register("terminal_links", self._choose_link)
        register("terminal_as_text", self._show_as_text)
        register("terminal_page_up", lambda: self.scroll_by(1 - self.emulator.size.rows))
        register("terminal_page_down", lambda: self.scroll_by(self.emulator.size.rows - 1))

    def event(self, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            # An accepted key comes here, rather than to one of the window's shortcuts.
            event.setAccepted(not self._is_for_window(event))
            return True
        return super().event(event)

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        """Tab belongs to the shell, but still leaves the find bar."""
        return not self.hasFocus() and self.window().focusNextPrevChild(forwards)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        if name := self.context.keymap.terminal_command(event):
            self._run(name)
        elif not self._is_for_window(event):
            self._type(input_for(event, self.emulator))

    def keyReleaseEvent(self, event: QKeyEvent, /) -> None:
        if self.emulator.has_kitty_keys and not event.isAutoRepeat():
            self.replica.type(input_for(event, self.emulator))

    def inputMethodEvent(self, event: QInputMethodEvent, /) -> None:
        self.preedit = event.preeditString()
        self._type(event.commitString().encode(errors="replace"))
        self.viewport().update()

    def inputMethodQuery(self, query: Qt.InputMethodQuery, /, argument: object = None) -> Any:
        answers = {
            Qt.InputMethodQuery.ImEnabled: True,
            Qt.InputMethodQuery.ImCursorRectangle: self.cursor_area(),
            Qt.InputMethodQuery.ImFont: self.grid.theme.mono,
        }
        return answers.get(query)

    def focusInEvent(self, event: QFocusEvent, /) -> None:
        self._report_focus(b"\x1b[I")
        self.fit()

    def focusOutEvent(self, event: QFocusEvent, /) -> None:
        self._report_focus(b"\x1b[O")

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        if event.button() == Qt.MouseButton.MiddleButton and not self.pointer.is_for_program(event.modifiers()):
            self._paste(QApplication.clipboard().text(QClipboard.Mode.Selection))
        else:
            self.pointer.press(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent, /) -> None:
        self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        self.pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent, /) -> None:
        self.pointer.release(event)

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        self.pointer.hover(None)
        self.pointer.wheel(event)

    def leaveEvent(self, event: QEvent, /) -> None:
        self.pointer.hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent, /) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse and self.pointer.is_for_program(event.modifiers()):
            return
        menu = Menu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in _IN_MENU:
            label = f"{tr(COMMANDS[name].title)}\t{self.context.keymap.label(name)}"
            menu.addAction(label, partial(self._run, name))
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        super().resizeEvent(event)
        self.find_bar.place()

    def _is_for_window(self, event: QKeyEvent) -> bool:
        keymap = self.context.keymap
        if keymap.terminal_command(event):
            return False
        has_command_key = IS_MAC and bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        return has_command_key or keymap.passes_terminal(event)

    def _type(self, keys: bytes) -> None:
        if keys:
            self.replica.type(keys)
            self.pointer.hover(None)
            self.emulator.clear_selection()
            self.scroll_to_end()

    def _report_focus(self, report: bytes) -> None:
        if self.emulator.has_mode(FOCUS_REPORTS):
            self.replica.type(report)
        self.viewport().update()

    def _copy(self) -> None:
        is_copied = self.context.desktop.copy(self.emulator.selected_text())
        self.context.show_toast(tr("Copied") if is_copied else tr("Could not copy: the clipboard refused it"))

    def _select_all(self) -> None:
        self.emulator.select_all()
        self.refresh()

    def _paste(self, text: str) -> None:
        def paste() -> None:
            self._type(self.emulator.pasted(text))

        if not text:
            return
        if self.emulator.has_mode(BRACKETED_PASTE) or not {"\n", "\r"} & set(text):
            paste()
            return
        title = plural(len(text.splitlines()), "Paste {n} line?", "Paste {n} lines?")
        warning = tr("This program cannot tell pasting from typing, so each line may run as a command at once.")
        ConfirmDialog(self, title, warning, tr("Paste"), paste, DialogKind.TRUST).open()

    def _choose_link(self) -> None:
        def item_for(link: ScreenLink) -> Item:
            return Item(link.label, "", lambda: self.link_opened.emit(link))

        links = {link.label: link for link in reversed(list(links_in(self.visible.lines)))}
        Chooser(self, self.context.theme, tr("Open a link"), list(map(item_for, links.values())))

    def _show_as_text(self) -> None:
        from loop_desktop.conversation.messages import File
        from loop_desktop.ui.reading.rows_viewer import RowsViewer, holding

        text = self.emulator.contents()
        viewer = RowsViewer(self.context, tr("Terminal"), holding(File("terminal.txt", text)), self)
        viewer.open()
        viewer.go_to_line(text.count("\n") + 1)
