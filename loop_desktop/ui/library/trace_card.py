"""The list of the turns that changed a file, or added one of its lines."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from loop_desktop.core.client.directory import on_machine
from loop_desktop.core.requests import library
from loop_desktop.core.requests.library import Traced, turn_label
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.dates import age
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.library.opening import open_chat
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.floating import PADDING, FloatingCard
from loop_desktop.ui.widgets.list_rows import draw_highlight

WIDEST = 680
ROW = 52
MOST_ROWS = 8
Index = QModelIndex | QPersistentModelIndex


async def show_trace(shell: Shell, machine: str, path: str, line: str | None) -> None:
    found, limits = await library.trace(shell.core.on(machine), Path(path), line)
    turns = [replace(t, entry=on_machine(t.entry, machine), holder=on_machine(t.holder, machine)) for t in found]
    TraceCard(shell, Path(path).name, line, turns, limits).open()


class TraceCard(FloatingCard):
    def __init__(self, shell: Shell, name: str, line: str | None, found: list[Traced], limits: list[str]) -> None:
        if line is None:
            prompt = tr("Turns that changed {name}", name=name)
        else:
            prompt = tr("Turns that added “{line}”", line=line.strip()[:200])
        super().__init__(shell.window, shell.context.theme, prompt, WIDEST)
        self.shell = shell
        self.turns: list[Traced] = []
        self._found = found
        self._limits = limits
        self.results = QListWidget()
        self.results.setUniformItemSizes(True)
        self.results.setObjectName("results")
        self.results.setAccessibleName(tr("Results"))
        self.results.setMouseTracking(True)
        self.results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.results.setItemDelegate(_Delegate(self))
        self.status = plain_text.label(name="small")
        self.status.setContentsMargins(10, 8, 10, 12)
        self.column.addSpacing(PADDING)
        self.column.addWidget(self.results, 1)
        self.column.addWidget(self.status)
        self.field.textChanged.connect(self._filter)
        self.results.clicked.connect(self._choose)
        self._filter("")

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        key = Qt.Key(event.key())
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -7, Qt.Key.Key_PageDown: 7}.get(key)
        if step and self.turns:
            self.results.setCurrentRow(max(0, min(len(self.turns) - 1, self.results.currentRow() + step)))
            announce(self, self.results.currentItem().text())
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        self.turns = [turn for turn in self._found if all(word in _spoken(turn).casefold() for word in words)]
        self.results.clear()
        self.results.addItems(list(map(_spoken, self.turns)))
        self.results.setCurrentRow(0)
        self.results.setVisible(bool(self.turns))
        if self._found:
            summary = plural(len(self.turns), "{n} turn.", "{n} turns, newest first.")
        else:
            summary = tr("No chat is known to have changed this.")
        waiting = [tr("Some chats are still being indexed.")] * self.shell.core.directory.is_indexing
        self.status.setText(" ".join([summary, *waiting, *self._limits]))
        self.status.ensurePolished()
        width = min(WIDEST, self.window().width() - 24) - 2 * PADDING - 2
        self.fit(PADDING + ROW * min(len(self.turns), MOST_ROWS) + self.status.heightForWidth(width))
        announce(self, self.status.text())

    def _choose(self) -> None:
        if self.turns:
            turn = self.turns[self.results.currentRow()]
            self.close()
            open_chat(self.shell, turn.holder, turn.message, turn.call)


def _spoken(turn: Traced) -> str:
    return f"{turn.prompt}. {turn.entry.title}, {agent_name(turn.entry.agent)}, {turn_label(turn)}"


class _Delegate(QStyledItemDelegate):
    def __init__(self, card: TraceCard) -> None:
        super().__init__(card)
        self._card = card

    def sizeHint(self, option: QStyleOptionViewItem, index: Index, /) -> QSize:
        return QSize(100, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, /) -> None:
        card = self._card
        theme = card.theme
        turn = card.turns[index.row()]
        draw_highlight(painter, theme, option, current=index.row() == card.results.currentRow())
        top = option.rect.adjusted(10, 6, -10, -26)
        below = option.rect.adjusted(10, 27, -10, -7)
        painter.setFont(font(12))
        when = draw_line(painter, top, age(turn.time, card.shell.context.desktop.now()), theme["muted"], right=True)
        origin = f"{agent_name(turn.entry.agent)} · {turn_label(turn)}"
        taken = draw_line(painter, below, origin, theme["muted"], right=True)
        draw_line(
            painter, below.adjusted(0, 0, -taken - 12, 0), turn.entry.title or tr("Untitled chat"), theme["muted"]
        )
        painter.setFont(font(13))
        draw_line(painter, top.adjusted(0, 0, -when - 12, 0), turn.prompt or turn.entry.title, theme["ink"])
