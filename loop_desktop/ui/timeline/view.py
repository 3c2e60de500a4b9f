"""The timeline as the window uses it: the canvas, wired to the mouse, the keys and the clipboard."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from loop_desktop.conversation.messages import Role, ToolCall, ToolStatus
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.host.language import tr
from loop_desktop.markup.inline import is_web_address
from loop_desktop.markup.targets import local_path
from loop_desktop.timeline.calls import RowAction, RowRequest
from loop_desktop.timeline.display import BATCHES, EVERYTHING
from loop_desktop.timeline.message_rows import Display
from loop_desktop.timeline.rows import Key
from loop_desktop.timeline.text import Position
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.media.row_media import Files
from loop_desktop.ui.timeline.accessibility import Handles
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.timeline.copying import Copying
from loop_desktop.ui.timeline.jump_button import JumpButton
from loop_desktop.ui.timeline.navigation import Navigation
from loop_desktop.ui.timeline.pointer import Pointer
from loop_desktop.ui.timeline.rows.shapes import copy_outcome
from loop_desktop.ui.timeline.scrolling import Scrolling
from loop_desktop.ui.timeline.view_surface import ViewSurface
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.menus import Menu, command_action

if TYPE_CHECKING:
    from loop_desktop.ui.timeline.caret import CaretBrowser
    from loop_desktop.ui.timeline.media_opener import MediaOpener

SHORTEST_SPIN_MS = 200
_RECENT_PARTS = 32


class TimelineView(Canvas):
    text_opened = Signal(str, object)
    """A title, and a text to show at full size."""

    asked = Signal(object)
    """A `RowRequest` that a row makes, which takes more than the timeline knows."""

    menu_opening = Signal(object, object)
    """The context menu, which others may add to, and the key of its row or None."""

    def __init__(
        self,
        context: Context,
        conversation: Conversation,
        parent: QWidget | None = None,
        *,
        files: Files | None = None,
        display: Display | None = None,
        title: Callable[[], str] | None = None,
    ) -> None:
        """`title` gives what the chat is called, which may be a name that only the library knows."""
        display = display or Display()
        display.thinking = context.settings.current.show_thinking
        display.folds_prompts = True
        self._opens_batches = context.settings.current.open_batches
        if self._opens_batches:
            display.open_sections |= BATCHES
        super().__init__(context, Timeline(conversation, display), parent, title)
        self.setAccessibleName(tr("Conversation"))
        # Qt would also hand it the focus for a click on the scroll bar, or on a button that floats over the rows.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.leaves_focus_in: QWidget | None = None
        """While this has the focus, only a click on text takes it away."""
        self.scrolling = Scrolling(self)
        self.surface = ViewSurface(self, self.scrolling, files)
        self.media = self.surface.media
        self.delegate.frame.media = self.media
        self.row_model.spoken = self.delegate.spoken
        self.pointer = Pointer(self, self.scrolling, self)
        self.refreshed.connect(self._follow_focus)
        self.navigation = Navigation(self, self.scrolling, self, lambda: self.browser.enter())
        self.copying = Copying(self, self.navigation)
        self.handles = Handles(self, self)
        self.jump_button = JumpButton(self)
        self.jump_button.clicked.connect(self._jump)
        self.address = plain_text.LineLabel("address", self)
        self.address.hide()
        self.pointer.pointed.connect(self._show_address)
        self.refreshed.connect(self._mirror_focus)
        self.commands = Commands()
        self.navigation.register(self.commands)
        self.copying.register(self.commands)
        self.commands.register("thinking", self._toggle_thinking, checked=lambda: self.timeline.display.thinking)
        self.commands.register("follow", self._toggle_following, checked=lambda: self.port.following)
        self.commands.register("deselect", self._deselect)
        self.commands.register("expand_all", lambda: self._open_sections(EVERYTHING))
        self.commands.register("collapse_all", lambda: self._open_sections(frozenset()))
        self._opens_at_prompt = conversation.running
        context.changed.connect(self._follow_batch_setting)

    @cached_property
    def browser(self) -> "CaretBrowser":
        from loop_desktop.ui.timeline.caret import CaretBrowser

        browser = CaretBrowser(self)
        browser.lower()
        return browser

    @cached_property
    def opener(self) -> "MediaOpener":
        from loop_desktop.ui.timeline.media_opener import MediaOpener

        return MediaOpener(self, self.media)

    def notice(self, change: Change) -> None:
        conversation = self.timeline.conversation
        # A call can start and end within one frame, which would otherwise never show it running.
        if self.isVisible() and conversation.running:
            until = self.context.desktop.now() + SHORTEST_SPIN_MS
            for message in filter(None, map(conversation.message, change.messages)):
                for part in message.parts[-_RECENT_PARTS:]:
                    if isinstance(part, ToolCall) and part.status is ToolStatus.RUNNING:
                        self.attention.spinning_until.setdefault(part.id, until)
        super().notice(change)

    def settle(self) -> None:
        super().settle()
        if self._opens_at_prompt:
            self._opens_at_prompt = False
            self.hold_latest_prompt()

    def hold_latest_prompt(self) -> None:
        """Bring the latest prompt to the top, and keep it there until the reader scrolls or following begins."""
        prompts = (message for message in reversed(self.timeline.conversation.messages) if message.role is Role.USER)
        if prompt := next(prompts, None):
            self.hold_message(prompt.key)
            if self.context.settings.current.follow_prompts:
                with self.changing() as port:
                    port.following = True
                    port.settle()

    def hold_message(self, key: str) -> None:
        self.scrolling.stop()
        with self.changing() as port:
            port.hold_prompt(key)

    def toggle(self, key: Key) -> None:
        with self.changing() as port:
            port.following = False
            self.attention.toggled = key, self.context.desktop.now()
            self.timeline.set_expanded(key, not self.timeline.display.is_open(key))
            port.settle()

    def rebuild(self, message: str) -> None:
        with self.changing() as port:
            self.timeline.rebuild(message)
            port.settle()

    def ask(self, request: RowRequest) -> None:
        if isinstance(request, RowAction):
            self.commands.run_for_row(request)
        else:
            self.asked.emit(request)

    def copy(self, text: str, button: Key | None = None) -> None:
        self.copying.copy(text, button)

    def open_link(self, target: str) -> None:
        if local_path(target):
            self.opener.file_link(target, self.ask)
        else:
            self.context.open_web_link(target)

    def show_text(self, title: str, text: str) -> None:
        self.text_opened.emit(title, text)

    def event(self, event: QEvent, /) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            step = {"next_target": 1, "previous_target": -1}.get(self.context.keymap.reading_command(event) or "")
            if step and self.navigation.step_target(step):
                if (spot := self.attention.focused_spot) and spot[0] in self.drawn:
                    self.drawn[spot[0]].layout.reveal_target(spot[1])
                    self.repaint_row(spot[0])
                target = self.navigation.focused_target()
                self._show_address(target.address if target else "")
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        name = self.context.keymap.reading_command(event)
        if name and self.commands.is_enabled(name):
            event.accept()
            self._show_address("")
            self.commands.run(name)
        else:
            event.ignore()

    def viewportEvent(self, event: QEvent, /) -> bool:
        kind = event.type()
        if isinstance(event, QPaintEvent):
            # Qt would only pass it back to Python, in every frame.
            self.paintEvent(event)
            return True
        if kind == QEvent.Type.Leave:
            self.pointer.leave()
        elif isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), plain_text.tooltip(self.tooltip_at(QPointF(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def tooltip_at(self, point: QPointF) -> str:
        hit = self.hit(point)
        if not hit or not hit.inside:
            return ""
        copied = self.attention.copied.get(hit.layout.row.key)
        on_button = hit.layout.target_at(hit.point) is not None
        if on_button and copied is not None:
            return copy_outcome(copied)
        return hit.layout.tooltip_at(hit.point)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        is_typing = self.leaves_focus_in and self.leaves_focus_in.hasFocus()
        if not is_typing or self._is_text_at(event.position()):
            self.setFocus(Qt.FocusReason.MouseFocusReason)
        self.pointer.press(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent, /) -> None:
        self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        self.pointer.move(event)
        # A selection that began in the margin is to be copied as well.
        if event.buttons() & Qt.MouseButton.LeftButton and self.attention.selected_range(self.timeline.rows):
            self.setFocus(Qt.FocusReason.MouseFocusReason)

    def mouseReleaseEvent(self, event: QMouseEvent, /) -> None:
        self.pointer.release(event)

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        self.scrolling.wheel(event)

    def hideEvent(self, event: QHideEvent, /) -> None:
        super().hideEvent(event)
        # A minimised window goes on playing.
        if not event.spontaneous():
            self.media.rest()

    def focusInEvent(self, event: QFocusEvent, /) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.navigation.show_focus()
        self.refresh()

    def focusOutEvent(self, event: QFocusEvent, /) -> None:
        self.refresh()

    def contextMenuEvent(self, event: QContextMenuEvent, /) -> None:
        attention = self.attention
        place = event.globalPos()
        target = self.navigation.focused_target()
        attention.menu_place = attention.head
        if event.reason() == QContextMenuEvent.Reason.Mouse and (hit := self.hit(QPointF(event.pos()))):
            attention.focus(hit.layout.row.key if hit.inside else None, by_keyboard=False)
            attention.menu_place = Position(hit.layout.row.key, hit.layout.offset_at(hit.point))
            number = hit.layout.target_at(hit.point)
            target = None if number is None else hit.layout.targets[number]
        elif attention.focused in self.drawn:
            place = self.viewport().mapToGlobal(QPoint(self.left + 24, max(0, self.drawn[attention.focused].y + 24)))
        menu = Menu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if target and (address := target.address):
            if is_web_address(address):
                menu.addAction(tr("Open link"), lambda: self.open_link(address))
            menu.addAction(tr("Copy link address"), lambda: self.copy(address))
            menu.addSeparator()
        focused = attention.focused is not None
        selected = bool(self.copying.selected_ends())
        offered = {"copy": selected, "copy_markdown": selected, "copy_row": focused, "copy_message": focused}
        for name in (*offered, "select_all"):
            action = command_action(self.context.keymap, name, self.commands.run, menu)
            action.setEnabled(offered.get(name, True))
            menu.addAction(action)
        self.menu_opening.emit(menu, attention.focused)
        menu.popup(place)

    def _is_text_at(self, point: QPointF) -> bool:
        hit = self.hit(point)
        if not hit or not hit.inside or hit.layout.target_at(hit.point) is not None:
            return False
        return any(box.area.contains(hit.point) for box in hit.layout.boxes)

    def _jump(self) -> None:
        self.scrolling.stop()
        with self.changing() as port:
            port.to_end()

    def _open_sections(self, sections: frozenset[str]) -> None:
        with self.changing() as port:
            port.following = False
            before = [placed.row.key for placed in port.placed]
            self.timeline.open_sections(sections)
            if before and not any(key in self.timeline.rows for key in before) and before[0].message:
                port.to_place(before[0].message, "0", 0)
            port.settle()

    def _follow_batch_setting(self) -> None:
        if self._opens_batches != self.context.settings.current.open_batches:
            self._opens_batches = not self._opens_batches
            self._open_sections(BATCHES if self._opens_batches else frozenset())

    def _toggle_thinking(self) -> None:
        self.context.change(show_thinking=not self.context.settings.current.show_thinking)

    def _toggle_following(self) -> None:
        self.port.following = not self.port.following
        if self.port.following:
            self._jump()
        self.refresh()
        self.context.show_toast(tr("Following new content") if self.port.following else tr("No longer following"))

    def _deselect(self) -> None:
        self.attention.select(None, None)
        self.attention.focused_spot = None
        self.refresh()

    def _show_address(self, address: str) -> None:
        label = self.address
        label.setText("" if address.startswith("data:") else address[:500])
        label.resize(min(label.sizeHint().width() + 2, self.width() - 32), label.sizeHint().height())
        label.move(8, self.height() - label.height() - 8)
        label.setVisible(bool(label.text()))

    def _follow_focus(self) -> None:
        if self.attention.focused or "browser" in vars(self):
            self.browser.follow_focus()

    def _mirror_focus(self) -> None:
        """Keep Qt's current index, which assistive technology reads, on the focused row."""
        index = self.timeline.rows.index_of(self.attention.focused)
        if index is not None and index != self.currentIndex().row():
            self.setCurrentIndex(self.model().index(index, 0))
