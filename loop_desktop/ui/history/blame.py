"""What stands under the row that broke the check: the failure, and what can be done about it."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.conversation.messages import File
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests.history import HistoryRow
from loop_desktop.host.language import tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton

_ROOM_FOR_A_ROW = 480
_ROOM_FOR_THE_NOTE = 700
_TELLING = re.compile(r"^(FAILED|FAIL\b|ERROR|error\b|not ok|\w*Error\b|--- FAIL)")


class BlameCard(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        set_role(self, QAccessible.Role.Grouping)
        self.heading = plain_text.label(name="blame")
        self.heading.setWordWrap(False)
        self.proof = plain_text.LineLabel()
        self.proof.setText(tr("The check passes just before it, and fails just after."))
        self.failure = plain_text.LineLabel("failureLine")
        self.failure.setFont(font(12, mono=True))
        self.undo_button = FlatButton(context, icon_name="undo-2")
        self.changes_button = FlatButton(context, tr("Show changes"), icon_name="git-compare-arrows")
        self.fix_button = FlatButton(context, icon_name="message-square")
        self._note = plain_text.LineLabel("small")
        self._note.setText(tr("Undoing it keeps the later turns."))
        self._note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._buttons = QHBoxLayout()
        self._buttons.setSpacing(8)
        for button in (self.undo_button, self.changes_button, self.fix_button):
            button.variant = "primary" if button is self.fix_button else "outlined"
            self._buttons.addWidget(button)
        self._buttons.addWidget(self._note, 1)
        self._buttons.addStretch(0)
        words = QHBoxLayout()
        words.setSpacing(4)
        words.addWidget(self.heading)
        words.addWidget(self.proof, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 2, 16, 16)
        column.setSpacing(11)
        column.addLayout(words)
        column.addWidget(self.failure)
        column.addLayout(self._buttons)

    def describe(self, row: HistoryRow, output: str) -> None:
        self.heading.setText(tr("This turn broke it.") if row.agent else tr("These edits broke it."))
        self.setAccessibleName(self.heading.text())
        self.undo_button.set_label(tr("Undo this turn") if row.agent else tr("Undo these edits"))
        self.undo_button.setEnabled(not row.is_undone)
        self.fix_button.set_label(tr("Ask the agent to fix it") if row.entry else tr("Ask an agent to fix it"))
        lines = [line.strip() for line in output.splitlines() if line.strip()]
        self.failure.setText(
            next(filter(_TELLING.match, lines), lines[-1] if lines else tr("It printed nothing."))[:400]
        )
        self.failure.setToolTip(plain_text.tooltip("\n".join(lines[-20:])))

    def fitted(self, width: int) -> int:
        """Arrange it for a width, and return the height that it needs."""
        directions = QBoxLayout.Direction
        self._buttons.setDirection(directions.LeftToRight if width >= _ROOM_FOR_A_ROW else directions.TopToBottom)
        self._note.setVisible(width >= _ROOM_FOR_THE_NOTE)
        self.failure.ensurePolished()
        if layout := self.layout():
            layout.invalidate()
        return self.sizeHint().height()


def prompt_to_fix(row: HistoryRow, check: str, output: str) -> Prompt:
    text = tr(
        "`{check}` fails. It passes just before the changes to {files}, and fails just after. "
        "Its output is attached. Please fix it.",
        check=check,
        files=some_of(row.files),
    )
    if row.prompt:
        text += "\n\n" + tr("Those changes were made for this prompt: {prompt}", prompt=row.prompt)
    return Prompt(text, (File("check-output.txt", f"$ {check}\n{output}", "text/plain"),))
