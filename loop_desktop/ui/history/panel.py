"""The panel beside a History that shows the changes of its selected rows."""

from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import history
from loop_desktop.core.requests.changes import ChangeList, FileDiff, ReviewedFile, Scope
from loop_desktop.core.requests.history import HistoryRow
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.changes.diff_view import DiffView
from loop_desktop.ui.changes.review import Review
from loop_desktop.ui.changes.rows import GapRow
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton
from loop_desktop.ui.widgets.plain_text import LineLabel


class RowsReview(Review):
    """The changes of some rows of a History. They belong to no one chat, so they take no comments."""

    has_chat = False

    def __init__(self, core: MachineCore, folder: str, rows: list[HistoryRow]) -> None:
        super().__init__(cast(ChatReplica, None), Scope.TURN)
        self._core = core
        self._folder = folder
        self._rows = rows

    async def list_changes(self) -> ChangeList:
        steps = [row.step for row in self._rows if row.step]
        if not steps:
            words = tr("There is no checkpoint. The chat shows the edits that the agent reported.")
            return ChangeList(remark=f"{words} {some_of(tuple(path for row in self._rows for path in row.files))}")
        listed = await history.list_changes(self._core, self._folder, steps)
        if len(steps) == len(self._rows):
            return listed
        remark = f"{tr('Turns without a checkpoint are left out.')} {listed.remark}".strip()
        return ChangeList(listed.token, listed.files, remark)

    async def read_diff(self, file: ReviewedFile) -> FileDiff:
        return await history.read_diff(self._core, self.listed.token, file, self.ignores_space)


class RowsPanel(QFrame):
    dismissed = Signal()

    def __init__(self, shell: Shell, core: MachineCore, folder: str, rows: list[HistoryRow]) -> None:
        super().__init__()
        self.rows = rows
        context = shell.context
        self.setObjectName("changes")
        self.setAccessibleName(tr("Changes"))
        self.view = DiffView(context, RowsReview(core, folder, rows), self)
        self.view.commands.register("deselect", self.dismissed.emit)
        self.view.commands.register_for_rows("unfold", self._unfold)
        self.view.commands.register_for_rows("mark_viewed", self._mark_viewed)
        self.chat_button = FlatButton(context, tr("Open chat"), icon_name="message-square")
        self.undo_button = FlatButton(context, tr("Undo…"), icon_name="undo-2")
        title = LineLabel("title")
        title.setText(
            plural(len(rows), "{n} row", "{n} rows") if rows[1:] else " ".join(rows[0].prompt.split()) or rows[0].author
        )
        close = IconButton(context, "x", tr("Close (Esc)"))
        close.clicked.connect(self.dismissed)
        bar = QFrame()
        bar.setObjectName("header")
        bar.setFixedHeight(46)
        row = QHBoxLayout(bar)
        row.setContentsMargins(13, 0, 8, 0)
        row.addWidget(title, 1)
        for button in (self.chat_button, self.undo_button):
            button.variant = "outlined"
            row.addWidget(button)
        row.addWidget(close)
        self.chat_button.setVisible(any(each.entry for each in rows))
        self.undo_button.setVisible(any(each.step and each.files for each in rows))
        column = QVBoxLayout(self)
        column.setContentsMargins(1, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(bar)
        column.addWidget(self.view, 1)
        self.setFocusProxy(self.view)
        self._forget_commands = shell.add_command_scope(lambda: self.view.commands)
        self.view.start(self.view.review.refresh())

    def discard(self) -> None:
        self._forget_commands()
        self.view.discard()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        event.setAccepted(event.key() == Qt.Key.Key_Escape)
        if event.isAccepted():
            self.dismissed.emit()

    def _unfold(self, action: RowAction) -> None:
        row = self.view.row_at(Key(*action.row)) if action.row else None
        if isinstance(row, GapRow):
            self.view.start(self.view.review.unfold(row))

    def _mark_viewed(self, action: RowAction) -> None:
        if action.row:
            self.view.start(self.view.review.toggle_viewed(Key(*action.row).message))
