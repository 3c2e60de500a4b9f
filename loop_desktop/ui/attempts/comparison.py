"""The card under the table: one attempt's changes, or how it differs from another."""

from typing import cast

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import attempts, history
from loop_desktop.core.requests.attempts import Attempt, AttemptGroup, Phase
from loop_desktop.core.requests.changes import ChangeList, FileDiff, ReviewedFile, Scope
from loop_desktop.host.language import tr
from loop_desktop.markup.preview import preview
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.attempts.table import name_of
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.changes import file_tree
from loop_desktop.ui.changes.diff_view import DiffView
from loop_desktop.ui.changes.review import Review
from loop_desktop.ui.changes.rows import GapRow
from loop_desktop.ui.widgets.buttons import FlatButton
from loop_desktop.ui.widgets.plain_text import LineLabel, tooltip
from loop_desktop.ui.widgets.select import Select

ROOM_FOR_TREE = 720


class AttemptReview(Review):
    has_chat = False

    def __init__(self, link: CoreLink, group: str, attempt: Attempt, against: str) -> None:
        super().__init__(cast(ChatReplica, None), Scope.TURN)
        self._link = link
        self._group = group
        self.attempt = attempt
        self._against = against

    async def list_changes(self) -> ChangeList:
        attempt = self.attempt
        if attempt.phase in (Phase.MAKING, Phase.NOT_STARTED) or not (attempt.files or self._against):
            is_early = attempt.phase is Phase.MAKING or attempt.state in ("running", "waiting")
            return ChangeList(remark=tr("Its changes appear when its turn ends.") if is_early else attempt.problem)
        return await attempts.list_changes(self._link, self._group, attempt.chat, self._against)

    async def read_diff(self, file: ReviewedFile) -> FileDiff:
        return await history.read_diff(self._link, self.listed.token, file, self.ignores_space)


class ComparisonCard(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.view: DiffView | None = None
        self._context = context
        self._subject: tuple[str, str] | None = None
        self._progress: object = None
        self._shown: tuple[CoreLink, AttemptGroup, Attempt] | None = None
        self.setObjectName("comparison")
        self.title = LineLabel("title")
        self.reply = LineLabel("muted")
        self.against = Select()
        self.against.setSizeAdjustPolicy(Select.SizeAdjustPolicy.AdjustToContents)
        self.against.setAccessibleName(tr("Compare with"))
        self.against.activated.connect(self._show_again)
        self.output_button = FlatButton(context, icon_name="scroll-text")
        self.chat_button = FlatButton(context, icon_name="message-square")
        self.tree = file_tree.FileTree(context)
        self.tree.setFixedWidth(file_tree.WIDTH)
        self.tree.chosen.connect(lambda name: self.view and self.view.show_file(name))
        self.tree.left.connect(lambda: self.view and self.view.setFocus())
        self.tree.list.ticked.connect(self._toggle_viewed)
        words = QVBoxLayout()
        words.setSpacing(1)
        words.addWidget(self.title)
        words.addWidget(self.reply)
        bar = QHBoxLayout()
        bar.setContentsMargins(14, 9, 9, 9)
        bar.setSpacing(8)
        bar.addLayout(words, 1)
        bar.addWidget(self.against)
        for button in (self.output_button, self.chat_button):
            button.variant = "outlined"
            bar.addWidget(button)
        self._body = QHBoxLayout()
        self._body.setSpacing(0)
        self._body.addWidget(self.tree)
        column = QVBoxLayout(self)
        column.setContentsMargins(1, 0, 1, 6)
        column.setSpacing(0)
        column.addLayout(bar)
        column.addLayout(self._body, 1)

    def show_attempt(self, link: CoreLink, group: AttemptGroup, attempt: Attempt) -> None:
        self._shown = link, group, attempt
        others = {each.chat: each for each in group.attempts if each is not attempt and each.files}
        against = str(self.against.currentData() or "")
        against = against if against in others else ""
        self._offer(group, list(others.values()), against)
        name = name_of(group, attempt)
        self.title.setText(tr("{agent}’s changes", agent=name))
        if against:
            self.title.setText(tr("From {first} to {second}", first=name_of(group, others[against]), second=name))
        self.reply.setText(" ".join(attempt.problem.split()) or preview(attempt.reply))
        self.reply.setToolTip(tooltip(attempt.problem or attempt.reply))
        self.output_button.setVisible(bool(attempt.check_output))
        self.chat_button.setEnabled(attempt.phase not in (Phase.MAKING, Phase.NOT_STARTED))
        progress = [
            (each.phase, each.state, each.milliseconds)
            for each in group.attempts
            if each.chat in (attempt.chat, against)
        ]
        if (attempt.chat, against) != self._subject:
            self._replace_view(AttemptReview(link, group.id, attempt, against))
        elif self.view and isinstance(self.view.review, AttemptReview):
            self.view.review.attempt = attempt
        if self.view and ((attempt.chat, against), progress) != (self._subject, self._progress):
            self.view.start(self._refresh(self.view))
        self._subject = attempt.chat, against
        self._progress = progress

    def discard_view(self) -> None:
        if self.view:
            self.view.discard()
            self.view = None

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        is_wide = self.width() >= ROOM_FOR_TREE
        self.tree.setVisible(is_wide)
        for button, label in (self.output_button, tr("Check’s output")), (self.chat_button, tr("Open the chat")):
            button.set_label(label if is_wide else "")
            button.setAccessibleName(label)
            button.setToolTip(label)

    def _offer(self, group: AttemptGroup, others: list[Attempt], against: str) -> None:
        entries = [(tr("Against the start"), "")]
        entries += [(tr("Against {agent}", agent=name_of(group, each)), each.chat) for each in others]
        if entries != [(self.against.itemText(n), self.against.itemData(n)) for n in range(self.against.count())]:
            self.against.clear()
            for title, chat in entries:
                self.against.addItem(title, chat)
        self.against.setCurrentIndex([chat for _, chat in entries].index(against))
        self.against.setVisible(bool(others))

    def _show_again(self) -> None:
        if self._shown:
            self.show_attempt(*self._shown)

    def _replace_view(self, review: Review) -> None:
        self.discard_view()
        self.view = DiffView(self._context, review, self)
        self.view.commands.register_for_rows("unfold", self._unfold)
        self.view.commands.register_for_rows("mark_viewed", self._mark_viewed)
        self._body.addWidget(self.view, 1)

    async def _refresh(self, view: DiffView) -> None:
        await view.review.refresh()
        self.tree.follow(view.review)

    def _unfold(self, action: RowAction) -> None:
        if self.view and action.row and isinstance(row := self.view.row_at(Key(*action.row)), GapRow):
            self.view.start(self.view.review.unfold(row))

    def _mark_viewed(self, action: RowAction) -> None:
        if action.row:
            self._toggle_viewed(Key(*action.row).message)

    def _toggle_viewed(self, name: str) -> None:
        async def toggle(view: DiffView) -> None:
            await view.review.toggle_viewed(name)
            self.tree.follow(view.review)

        if self.view:
            self.view.start(toggle(self.view))
