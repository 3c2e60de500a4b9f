"""The pane under the chat, with the terminals of that chat's folder. Importing this loads the emulator."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.client.terminal_replica import TerminalReplica
from loop_desktop.core.requests.terminals import SavedCommand
from loop_desktop.host.language import tr
from loop_desktop.terminal.screen import Size
from loop_desktop.terminal.stream import TerminalFacts
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.terminal.bar import HEIGHT, TerminalBar, title_of
from loop_desktop.ui.terminal.grid import Grid
from loop_desktop.ui.terminal.view import TerminalView
from loop_desktop.ui.widgets import plain_text

LEAST_HEIGHT = 110
ROOM_FOR_CHAT = 230
_ANY_HEIGHT = (1 << 24) - 1


class TerminalPane(QWidget):
    link_opened = Signal(object)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.view: TerminalView | None = None
        self.is_filling = False
        self._shell = shell
        self._views: dict[str, TerminalView] = {}
        self._titles: dict[str, str] = {}
        self._share = 0.36
        self.bar = TerminalBar(shell.context, shell.commands.run)
        self.bar.dragged.connect(self._drag)
        self._stack = QStackedWidget()
        self.note = plain_text.label(name="terminalNote")
        self.note.setAlignment(Qt.AlignmentFlag.AlignRight)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.bar)
        column.addWidget(self._stack, 1)
        column.addWidget(self.note)
        self.hide()
        shell.add_under_chat(self)
        shell.closing.connect(self.hide)
        self._body = self.parentWidget() or self
        self._body.installEventFilter(self)
        self._arrange()

    @property
    def holds_focus(self) -> bool:
        focused = self.window().focusWidget()
        return bool(focused and self.isAncestorOf(focused))

    def usual_size(self) -> Size:
        room = self._body.size()
        room.setHeight((room.height() if self.is_filling else self._wanted_height()) - HEIGHT)
        return Grid(self._shell.context.theme).size_in(room)

    def show_terminals(
        self, link: CoreLink, terminals: Sequence[TerminalFacts], current: TerminalFacts, saved: Sequence[SavedCommand]
    ) -> None:
        had_focus = self.holds_focus
        self.bar.show_contents(terminals, current.id, saved)
        if current.id not in self._views:
            self._add_view(TerminalReplica(link, current.id))
        is_another = self.view is not self._views[current.id]
        self.view = self._views[current.id]
        self.view.setAccessibleName(tr("Terminal: {name}", name=title_of(current)))
        self._stack.setCurrentWidget(self.view)
        self._show_note(link, current)
        self.show()
        if had_focus and (is_another or not self.holds_focus):
            self.view.setFocus()
        self._announce_endings(terminals)

    def put_away(self) -> None:
        had_focus = self.holds_focus
        self.set_filling(False)
        if had_focus:
            self._shell.pages.setFocus()
        self.hide()
        self.view = None

    def drop_views(self, *, but: set[str]) -> None:
        for terminal in self._views.keys() - but:
            view = self._views.pop(terminal)
            view.replica.set_shown(False)
            view.deleteLater()

    def set_filling(self, is_filling: bool) -> None:
        self.bar.fill.setChecked(is_filling)
        if is_filling != self.is_filling:
            self.is_filling = is_filling
            self._shell.pages.setVisible(not is_filling)
            self._shell.pages.update_seen()
            self._arrange()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._arrange()
        return False

    def _show_note(self, link: CoreLink, current: TerminalFacts) -> None:
        note = ""
        if current.is_lost:
            key = self._shell.context.keymap.label("new_terminal")
            note = tr("The background process has ended, and so has this terminal. {key} opens a new one.", key=key)
        elif link.problem:
            note = tr("You can type here again once connected.")
        if note and note != self.note.text():
            announce(self, note)
        self.note.setText(note)
        self.note.setVisible(bool(note))

    def _add_view(self, replica: TerminalReplica) -> None:
        view = TerminalView(self._shell.context, replica, self._shell.commands.run)
        view.link_opened.connect(self.link_opened)
        replica.failed.connect(self._shell.context.show_toast)
        self._views[replica.id] = view
        self._stack.addWidget(view)

    def _announce_endings(self, terminals: Sequence[TerminalFacts]) -> None:
        titles = {facts.id: title_of(facts) for facts in terminals if not facts.is_shell}
        for terminal, title in titles.items():
            if self._titles.get(terminal, title) != title:
                announce(self, title)
        self._titles = titles

    def _drag(self, down: int) -> None:
        height = self.height() - down
        self.set_filling(False)
        self._share = height / self._body.height()
        self._arrange()

    def _wanted_height(self) -> int:
        whole = self._body.height()
        return max(LEAST_HEIGHT, min(round(whole * self._share), whole - self._room_for_chat()))

    def _room_for_chat(self) -> int:
        """Return the height that the chat keeps. An approval or a question needs more, to be read and answered."""
        page = self._shell.pages.page
        if page and page.dock and page.chat.conversation.is_waiting:
            above = page.mapTo(self._body, QPoint()).y() + page.view.minimumSizeHint().height()
            return max(ROOM_FOR_CHAT, above + page.dock.sizeHint().height())
        return ROOM_FOR_CHAT

    def _arrange(self) -> None:
        if self.is_filling:
            self.setMinimumHeight(0)
            self.setMaximumHeight(_ANY_HEIGHT)
        else:
            self.setFixedHeight(self._wanted_height())
