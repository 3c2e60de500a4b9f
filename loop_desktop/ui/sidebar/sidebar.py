"""The sidebar's widgets."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QProgressBar, QVBoxLayout, QWidget

from loop_desktop.core.client.directory import ListedChat
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests.library import Progress
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.key_hints import follow_keys, hint_command
from loop_desktop.ui.base.keymap import Keymap
from loop_desktop.ui.sidebar.chat_list import ChatList
from loop_desktop.ui.sidebar.model import Group, Heading, MoreRow, Nesting, SidebarRow, grouped, rows_of
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton

FEWEST_WORTH_SHOWING = 10
"""A running agent has one chat indexed again and again, which would make the bar flicker."""


class Sidebar(QWidget):
    folded_changed = Signal()

    def __init__(self, context: Context, run: Callable[[str], object]) -> None:
        """`run` carries out a command by its name."""
        super().__init__()
        self._context = context
        self._run = run
        self._items: list[ListedChat] = []
        self._on_show: ChatReplica | None = None
        self._revealed: ChatReplica | None = None
        self._lengthened: set[str] = set()
        self._sources: Mapping[str, str] = {}
        self._opened: set[str] = set()
        """The chats whose branches are shown."""
        self.groups: list[Group] = []
        self.folded: set[str] = set()
        self.setAccessibleName(tr("Sidebar"))
        top = QVBoxLayout()
        top.setContentsMargins(0, 0, 12, 0)
        top.setSpacing(0)
        self.new_chat = self._button("new_chat", "square-pen", tr("New chat"))
        top.addWidget(self.new_chat)
        self._search = self._button("search", "search", tr("Search all chats"))
        top.addWidget(self._search)
        self.usage = self._button("usage", "chart-column", tr("Usage"))
        top.addWidget(self.usage)
        self.filter = QLineEdit(placeholderText=tr("Filter by title, agent or project"))
        self.filter.setAccessibleName(tr("Filter chats"))
        self.note = plain_text.label(name="note")
        top.addSpacing(5)
        top.addWidget(self.filter)
        top.addWidget(self.note)
        self.list = ChatList(context)
        self.status = plain_text.label(name="note")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(tr("Indexing"))
        self.filtering = IconButton(context, "list-filter", "")
        hint_command(context, self.filtering, "filter_chats")
        follow_keys(context, self, self._show_keys)
        self.archived = IconButton(context, "archive", tr("Show archived chats"))
        settings = FlatButton(context, tr("Settings"), icon_name="settings", muted=True)
        settings.clicked.connect(lambda: run("settings"))
        buttons = QHBoxLayout()
        buttons.addWidget(settings)
        buttons.addStretch(1)
        for button in (self.filtering, self.archived):
            button.setCheckable(True)
            buttons.addWidget(button)
        bottom = QVBoxLayout()
        self._bottom = bottom
        bottom.setContentsMargins(0, 4, 12, 0)
        bottom.setSpacing(4)
        bottom.addWidget(self.status)
        bottom.addWidget(self.bar)
        bottom.addLayout(buttons)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 10, 0, 10)
        column.setSpacing(0)
        column.addLayout(top)
        column.addWidget(self.list, 1)
        column.addLayout(bottom)
        for widget in (self.filter, self.note, self.status, self.bar):
            widget.hide()
        self.filter.textChanged.connect(self._arrange)
        self.list.toggled.connect(self._toggle)
        self.list.branches_toggled.connect(self._toggle_branches)
        self.archived.toggled.connect(self._arrange)
        self.filtering.toggled.connect(self._show_filter)
        self.setFocusProxy(self.list)

    def show_items(self, items: list[ListedChat], sources: Mapping[str, str], on_show: ChatReplica | None) -> None:
        """`sources` gives the chat that each branch goes on from."""
        self._items = items
        self._sources = sources
        self._on_show = on_show
        self._arrange()

    def show_progress(self, progress: Progress, problem: str) -> None:
        busy = progress.done < progress.total and progress.total >= FEWEST_WORTH_SHOWING
        words = tr("Indexing {done} of {total} chats", done=progress.done, total=progress.total)
        self.status.setText(words if busy else problem)
        self.status.setVisible(busy or bool(problem))
        self.bar.setMaximum(max(1, progress.total))
        self.bar.setValue(progress.done)
        self.bar.setVisible(busy)

    def add_notice(self, card: QWidget) -> None:
        self._bottom.insertWidget(0, card)

    def start_filter(self) -> None:
        self.filtering.setChecked(True)
        self.filter.setFocus()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        key = event.key()
        model = self.list.chats
        if key == Qt.Key.Key_Escape and self.filtering.isChecked():
            self.filtering.setChecked(False)
        elif self.filter.hasFocus() and model.rows and key in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            first = next((n for n, row in enumerate(model.rows) if isinstance(row, ListedChat)), 0)
            self.list.setCurrentIndex(model.index(first))
            self.list.setFocus()
            if key != Qt.Key.Key_Down and first:
                self.list.chosen.emit(model.rows[first])
        else:
            event.ignore()

    def _button(self, command: str, icon_name: str, title: str) -> FlatButton:
        button = FlatButton(self._context, title, icon_name=icon_name)
        button.clicked.connect(lambda: self._run(command))
        return button

    def _show_keys(self, keymap: Keymap) -> None:
        for button, command in ((self.new_chat, "new_chat"), (self._search, "search")):
            button.hint = keymap.label(command).replace("+", " ")
            button.update()

    def _show_filter(self, shown: bool) -> None:
        if shown:
            self.filter.setFocus()
        else:
            self.list.setFocus()
        self.filter.setVisible(shown)
        self.filter.clear()

    def _toggle(self, row: Heading | MoreRow) -> None:
        if isinstance(row, MoreRow):
            place = self.list.currentIndex().row()
            self._lengthened ^= {row.group}
            self._arrange()
            if row.hidden:
                # The keyboard goes on from the first chat that appeared, and the view stays where it is.
                top = self.list.verticalScrollBar().value()
                self.list.setCurrentIndex(self.list.chats.index(place))
                self.list.verticalScrollBar().setValue(top)
            else:
                self.list.scrollTo(self.list.currentIndex())
        elif not self.filter.text().strip():
            self.folded ^= {row.group}
            self._arrange()
            self.folded_changed.emit()

    def _toggle_branches(self, head: ListedChat) -> None:
        self._opened ^= {head.entry.id}
        self._arrange()

    def _reveal_chat_on_show(self, nesting: Nesting) -> None:
        """Only once for each visit, so that the user can close its row again."""
        shown = (chat for own in nesting.branches.values() for chat in own if chat.chat and chat.chat is self._on_show)
        head = next((nesting.heads[chat.entry.id] for chat in shown), "")
        if head and self._revealed is not self._on_show:
            self._opened.add(head)
        self._revealed = self._on_show if head else None

    def _arrange(self) -> None:
        archived = self.archived.isChecked()
        words = self.filter.text()
        self.groups = grouped(self._items, words, self._sources, archived=archived)
        rows: list[SidebarRow] = []
        for group in self.groups:
            name = group.heading.group
            folded = name in self.folded and not words.strip()
            rows += rows_of(group, self._on_show, folded=folded, lengthened=name in self._lengthened)
        nesting = Nesting(self.groups, self._opened, self._sources.values())
        self._reveal_chat_on_show(nesting)
        self.list.chats.nesting = nesting
        self.list.show_rows(nesting.with_open_branches(rows))
        if rows:
            note = tr("Archived chats") if archived else ""
        elif words.strip():
            note = tr("No chat matches.")
        elif archived:
            note = tr("No archived chats.")
        else:
            note = tr("Chats that your agents save appear here.")
        self.note.setText(note)
        self.note.setVisible(bool(note))
