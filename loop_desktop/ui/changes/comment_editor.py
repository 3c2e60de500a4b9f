"""Writing a comment. It joins the draft as it is typed, so nothing that was written can be lost."""

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from loop_desktop.conversation.changes import Comment
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.changes.rows import place_words
from loop_desktop.ui.composer.growing import GrowingText
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton

SHOWING_MS = 400


class _Field(GrowingText):
    finished = Signal()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Escape or (is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            self.finished.emit()
        else:
            super().keyPressEvent(event)


class CommentEditor(QFrame):
    finished = Signal()

    def __init__(self, context: Context, chat: ChatReplica) -> None:
        super().__init__()
        self._chat = chat
        self._comment: Comment | None = None
        self._is_kept = False
        self._showing = QTimer(self, singleShot=True, interval=SHOWING_MS)
        self._showing.timeout.connect(self._show_comments)
        self.setObjectName("footer")
        self.place = plain_text.LineLabel("caption")
        self.field = _Field()
        self.field.setObjectName("field")
        self.field.setPlaceholderText(tr("Say what should change"))
        self.field.textChanged.connect(self._keep)
        self.field.finished.connect(self.finish)
        done = FlatButton(context, tr("Done"), hint=tr("Enter"))
        done.variant = "primary"
        done.clicked.connect(self.finish)
        line = QHBoxLayout()
        line.addWidget(self.field, 1)
        line.addWidget(done, 0, Qt.AlignmentFlag.AlignBottom)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 10, 14, 12)
        column.addWidget(self.place)
        column.addLayout(line)
        self.hide()

    def edit(self, comment: Comment) -> None:
        self._comment = comment
        self._is_kept = bool(comment.text)
        title = " · ".join(filter(None, (comment.path, place_words(comment.first, comment.last))))
        self.place.setText(title)
        self.field.setAccessibleName(tr("Comment on {place}", place=title))
        self.field.setPlainText(comment.text)
        self.field.moveCursor(QTextCursor.MoveOperation.End)
        self.show()
        self.field.setFocus()

    def finish(self) -> None:
        if self._comment:
            self._show_comments()
            self._comment = None
            self.finished.emit()
            self.hide()

    def follow_draft(self) -> None:
        """A comment that has been sent or removed must not come back."""
        if self._comment and self._is_kept and all(each.id != self._comment.id for each in self._chat.draft.comments):
            self._comment = None
            self.finished.emit()
            self.hide()

    def _keep(self) -> None:
        """Put the comment into the draft at once, since any key may send that. Showing it there can wait."""
        if self._comment is None:
            return
        text = self.field.toPlainText().strip()
        comments = {comment.id: comment for comment in self._chat.draft.comments}
        comments[self._comment.id] = replace(comments.get(self._comment.id, self._comment), text=text)
        self._is_kept = bool(text)
        kept = tuple(comment for comment in comments.values() if comment.text)
        if kept != self._chat.draft.comments:
            self._chat.set_draft(replace(self._chat.draft, comments=kept))
            self._showing.start()

    def _show_comments(self) -> None:
        self._showing.stop()
        self._chat.set_comments(self._chat.draft.comments)
