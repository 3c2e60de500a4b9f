"""Writing a comment, in a card that floats under its line. It joins the draft as it is typed, so none of it is lost."""

from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.reducer import Change
from loop_desktop.host.language import tr
from loop_desktop.timeline.rows import Key
from loop_desktop.timeline.viewport import TOP
from loop_desktop.ui.changes.diff_view import DiffView
from loop_desktop.ui.changes.layouts import card_span
from loop_desktop.ui.changes.rows import CommentRow, DiffLine, place_words
from loop_desktop.ui.composer.growing import GrowingText
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton

SHOWING_MS = 400
GAP = 8
_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter


class _Field(GrowingText):
    finished = Signal()

    def event(self, event: QEvent, /) -> bool:
        # Ctrl+Enter would otherwise be the window's, and send the draft.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and event.key() in _ENTER:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        is_enter = event.key() in _ENTER and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if is_enter or event.key() == Qt.Key.Key_Escape:
            self.finished.emit()
        else:
            super().keyPressEvent(event)


class CommentEditor(QFrame):
    def __init__(self, view: DiffView) -> None:
        super().__init__(view.viewport())
        self._view = view
        self._chat = view.review.chat
        self._comment: Comment | None = None
        self._row: Key | None = None
        self._was_drafted = False
        self._is_kept = False
        self._is_above = False
        self._showing = QTimer(self, singleShot=True, interval=SHOWING_MS)
        self._showing.timeout.connect(self._show_comments)
        self.setObjectName("comment")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.place = plain_text.LineLabel("aside")
        self.field = _Field()
        self.field.setPlaceholderText(tr("Say what should change"))
        self.field.textChanged.connect(self._keep)
        self.field.textChanged.connect(self._follow_row)
        self.field.finished.connect(self.finish)
        cancel = FlatButton(view.context, tr("Cancel"), muted=True)
        cancel.clicked.connect(self._cancel)
        self._done = FlatButton(view.context, hint=tr("Ctrl+Enter"))
        self._done.variant = "primary"
        self._done.clicked.connect(self.finish)
        line = QHBoxLayout()
        line.setContentsMargins(4, 0, 0, 0)
        line.addWidget(self.place, 1)
        line.addWidget(cancel)
        line.addWidget(self._done)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 5, 8, 8)
        column.setSpacing(2)
        column.addWidget(self.field)
        column.addLayout(line)
        view.refreshed.connect(self._follow_row)
        self.destroyed.connect(self._chat.changed.connect(self._follow_draft))
        self.hide()

    def edit(self, comment: Comment, row: Key) -> None:
        """It lies under the row, or over it if that shows this comment. No row moves."""
        self.finish()
        self._row = row
        self._was_drafted = any(each.id == comment.id for each in self._chat.draft.comments)
        self._is_kept = self._was_drafted
        self._view.review.hold_comment(comment.id)
        lines = place_words(comment.first, comment.last)
        self.place.setText(lines or comment.path)
        self._done.set_label(tr("Save") if comment.text else tr("Add comment"))
        title = " · ".join(filter(None, (comment.path, lines)))
        self.field.setAccessibleName(tr("Comment on {place}", place=title))
        self.field.setPlainText(comment.text)
        self.field.moveCursor(QTextCursor.MoveOperation.End)
        self._comment = comment
        if row not in self._view.drawn:
            with self._view.changing() as port:
                port.show(row)
        self.show()
        drawn = self._view.drawn.get(row)
        room = self._view.viewport().height() - drawn.y - drawn.height if drawn else 0
        self._is_above = room < self.sizeHint().height()
        self._follow_row()
        self.field.setFocus()

    def finish(self) -> None:
        if self._comment:
            self._close()
            self._show_comments()

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        """The view under it would take a letter for a command."""
        if event.key() == Qt.Key.Key_Escape:
            self.finish()

    def _cancel(self) -> None:
        if self._comment:
            self.field.setPlainText(self._comment.text * self._was_drafted)
            self.finish()

    def _close(self) -> None:
        self._comment = None
        self._view.review.hold_comment("")
        if self.isAncestorOf(self.window().focusWidget() or self):
            self._view.attention.select(None, None)
            self._view.setFocus()
        self.hide()

    def _follow_row(self) -> None:
        if self._comment is None or self._row is None:
            return
        view = self._view
        row = view.row_at(self._row)
        digits = row.digits if isinstance(row, DiffLine | CommentRow) else 0
        as_shown = CommentRow(self._row, self._comment, digits, is_split=view.review.is_split)
        left, width = card_span(view.context.theme, view.viewport().width(), as_shown)
        self.resize(width, self.height())
        height = self.sizeHint().height()
        drawn = view.drawn.get(self._row)
        if drawn is None:
            # If the agent has changed its line meanwhile, it stays where it is.
            y = self.y() if row is None else -height
        elif isinstance(row, CommentRow):
            y = max(TOP, min(drawn.y + GAP, view.viewport().height() - height))
        elif self._is_above:
            y = drawn.y - height - GAP // 2
        else:
            y = min(drawn.y + drawn.height + GAP // 2, max(drawn.y - height // 2, view.viewport().height() - height))
        self.setGeometry(left, y, width, height)

    def _follow_draft(self, change: Change) -> None:
        """A comment that has been sent or removed must not come back."""
        if self._comment and self._is_kept and all(each.id != self._comment.id for each in self._chat.draft.comments):
            self._close()
            self._showing.start()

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
