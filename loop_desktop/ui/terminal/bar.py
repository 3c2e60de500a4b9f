"""The strip above the terminals: their tabs, the saved commands and a few buttons. Dragging it resizes the pane."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLayout, QSizePolicy, QWidget

from loop_desktop.core.requests.terminals import SavedCommand
from loop_desktop.host.language import tr
from loop_desktop.terminal.stream import TerminalFacts
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.key_hints import hint_command
from loop_desktop.ui.reading.chooser import Chooser, Item
from loop_desktop.ui.terminal.saved_commands import shown_name
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton
from loop_desktop.ui.widgets.plain_text import tooltip

HEIGHT = 44
ROOM_FOR_LABELS = 720
MOST_BUTTONS = 3
_MARGIN = 10
_GAP = 2
_GAPS_BETWEEN_GROUPS = 24


def outcome_of(facts: TerminalFacts) -> str:
    if facts.exit_code is None:
        return ""
    if facts.exit_code < 0:
        return tr("stopped")
    return tr("failed with status {code}", code=facts.exit_code) if facts.exit_code else tr("succeeded")


def title_of(facts: TerminalFacts) -> str:
    if facts.is_shell:
        return facts.program or facts.name
    return " · ".join(filter(None, (shown_name(facts.name), outcome_of(facts))))


def _icon_of(facts: TerminalFacts) -> str:
    if facts.is_shell and not facts.is_lost:
        return "terminal"
    return {None: "loader-circle", 0: "circle-check"}.get(facts.exit_code, "circle-x")


def _width_of(widgets: Sequence[QWidget]) -> int:
    return sum(widget.sizeHint().width() + _GAP for widget in widgets)


class TerminalBar(QFrame):
    tab_chosen = Signal(str)
    command_chosen = Signal(object)
    dragged = Signal(int)
    """How far the pointer has moved down."""

    def __init__(self, context: Context, run: Callable[[str], None]) -> None:
        super().__init__()
        self._context = context
        self._run = run
        self._shown: list[QWidget] = []
        self._contents: object = None
        self._saved_buttons: list[QWidget] = []
        self._tab_buttons: list[FlatButton] = []
        self._terminals: Sequence[TerminalFacts] = ()
        self._current = 0
        self._grabbed_at = 0.0
        self.setObjectName("terminalBar")
        self.setFixedHeight(HEIGHT)
        self.setCursor(Qt.CursorShape.SplitVCursor)
        self._tabs = QHBoxLayout()
        self._saved = QHBoxLayout()
        self._saved.setSpacing(4)
        self._attach = self._labelled("terminal_attach", "paperclip")
        self._more = self._labelled("saved_commands", "list")
        self._more.variant = "flat"
        self.fill = self._button("fill_with_terminal", "maximize-2")
        self.fill.setCheckable(True)
        hide = IconButton(context, "x", tr("Hide the terminal"))
        hide.clicked.connect(lambda: run("hide_terminal"))
        self.all_tabs = IconButton(context, "chevron-down", tr("All terminals"))
        self.all_tabs.clicked.connect(self._list_tabs)
        row = QHBoxLayout(self)
        row.setContentsMargins(_MARGIN, 1, _MARGIN, 0)
        row.setSpacing(_GAP)
        # What is shown follows the width, so it must not set its minimum.
        row.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setMinimumWidth(1)
        row.addLayout(self._tabs)
        row.addWidget(self.all_tabs)
        row.addWidget(self._button("new_terminal", "plus"))
        row.addStretch(1)
        row.addWidget(self._more)
        row.addLayout(self._saved)
        row.addSpacing(8)
        row.addWidget(self._attach)
        row.addSpacing(6)
        row.addWidget(self.fill)
        row.addWidget(hide)

    def show_contents(self, terminals: Sequence[TerminalFacts], current: str, saved: Sequence[SavedCommand]) -> None:
        if (terminals, current, saved) == self._contents:
            return
        self._contents = terminals, current, saved
        self._terminals = terminals
        self._current = [facts.id for facts in terminals].index(current)
        for widget in self._shown:
            widget.hide()
            widget.deleteLater()
        self._shown = []
        self._tab_buttons = [self._add_tab(facts, is_current=facts.id == current) for facts in terminals]
        runs = {facts.name: facts for facts in terminals if not facts.is_shell}
        self._saved_buttons = [self._add_saved(command, runs.get(command.name)) for command in saved[:MOST_BUTTONS]]
        self._follow_width()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._follow_width()

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        self._grabbed_at = event.position().y()

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        self.dragged.emit(round(event.position().y() - self._grabbed_at))

    def paintEvent(self, event: QPaintEvent, /) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._context.theme["thumb"])
            painter.drawRoundedRect(QRectF(self.width() / 2 - 16, 3, 32, 3), 1.5, 1.5)

    def _follow_width(self) -> None:
        """The tabs keep their names. The labels give way first, and then the tabs furthest from the current one."""
        tabs = self._tab_buttons
        self._show_labels(True)
        if self.width() < ROOM_FOR_LABELS or _width_of(tabs) > self._room_for_tabs():
            self._show_labels(False)
        room = self._room_for_tabs()
        has_too_many = len(tabs) > 1 and _width_of(tabs) > room
        self.all_tabs.setVisible(has_too_many)
        if has_too_many:
            room -= _width_of([self.all_tabs])
        for number in sorted(range(len(tabs)), key=lambda number: abs(number - self._current)):
            room -= _width_of([tabs[number]])
            tabs[number].setVisible(number == self._current or room >= 0)

    def _room_for_tabs(self) -> int:
        saved = [button for button in self._saved_buttons if not button.isHidden()]
        close_new_fill_and_hide = [self.fill] * 4
        taken = _width_of([self._more, self._attach, *saved, *close_new_fill_and_hide])
        return self.width() - 2 * _MARGIN - _GAPS_BETWEEN_GROUPS - taken

    def _list_tabs(self) -> None:
        items = [Item(title_of(facts), "", partial(self.tab_chosen.emit, facts.id)) for facts in self._terminals]
        Chooser(self.window(), self._context.theme, tr("All terminals"), items, self._current)

    def _show_labels(self, is_wide: bool) -> None:
        self._attach.variant = "outlined" if is_wide else "flat"
        for button, label in (self._attach, tr("Attach output")), (self._more, tr("Saved commands")):
            button.set_label(label if is_wide else "")
            button.setAccessibleName(label)
        for widget in self._saved_buttons:
            widget.setVisible(is_wide)

    def _add_tab(self, facts: TerminalFacts, *, is_current: bool) -> FlatButton:
        tab = FlatButton(self._context, title_of(facts), icon_name=_icon_of(facts), muted=not is_current)
        tab.setCheckable(True)
        tab.setChecked(is_current)
        tab.set_current(is_current)
        tab.setToolTip(tooltip(title_of(facts)))
        tab.clicked.connect(lambda: self.tab_chosen.emit(facts.id))
        widgets: list[QWidget] = [tab]
        if is_current:
            widgets.append(self._button("close_terminal", "x"))
        for widget in widgets:
            self._tabs.addWidget(widget)
        self._shown += widgets
        return tab

    def _add_saved(self, command: SavedCommand, run: TerminalFacts | None) -> QWidget:
        button = FlatButton(self._context, shown_name(command.name), icon_name=_icon_of(run) if run else "play")
        button.variant = "outlined"
        button.setToolTip(tooltip(command.line))
        button.setAccessibleDescription(f"{command.line} {outcome_of(run)}" if run else command.line)
        button.clicked.connect(lambda: self.command_chosen.emit(command))
        self._saved.addWidget(button)
        self._shown.append(button)
        return button

    def _button(self, command: str, icon: str) -> IconButton:
        button = IconButton(self._context, icon, "")
        hint_command(self._context, button, command)
        button.clicked.connect(lambda: self._run(command))
        return button

    def _labelled(self, command: str, icon: str) -> FlatButton:
        button = FlatButton(self._context, icon_name=icon, muted=True)
        button.variant = "outlined"
        button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        hint_command(self._context, button, command)
        button.clicked.connect(lambda: self._run(command))
        return button
