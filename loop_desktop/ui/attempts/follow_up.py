"""The composer under the attempts, which sends to one of them or to all."""

from PySide6.QtWidgets import QWidget

from loop_desktop.conversation.prompts import is_blank, left_after
from loop_desktop.core.client.draft import StoredDraft
from loop_desktop.core.requests import attempts
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.attempts.actions import AttemptActions
from loop_desktop.ui.attempts.table import name_of
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.prompt_box import PromptBox
from loop_desktop.ui.widgets.select import Select


class FollowUpBox(PromptBox):
    def __init__(self, context: Context, page: QWidget, group: str) -> None:
        super().__init__(context, page)
        self._stored = StoredDraft(lambda: context.show_toast(self._stored.problem))
        self._is_sending = False
        self.recipients = Select()
        self.recipients.setAccessibleName(tr("Send to"))
        self.recipients.addItems([tr("To all"), ""])
        self.trailing.addWidget(self.recipients)
        self.editor.setPlaceholderText(tr("Send a follow-up"))
        self.edited.connect(lambda: self._stored.set(self.draft, soon=True))
        self.failed.connect(self._complain)
        self.destroyed.connect(tasks.start(self._load(f"attempts-{group}"), context.show_toast).cancel)

    def name_selected(self, name: str) -> None:
        self.recipients.setItemText(1, tr("To {agent}", agent=name))

    async def send(self, actions: AttemptActions) -> None:
        """The text stays unless some attempt has taken it."""
        prompt = self.draft
        if is_blank(prompt) or self._is_sending:
            return
        group = actions.group
        wanted = [actions.attempt] if self.recipients.currentIndex() else group.attempts
        chats = [attempt.chat for attempt in wanted if attempt.has_worktree]
        if not chats:
            raise UserError(tr("This attempt cannot take a prompt."))
        self._is_sending = True
        try:
            refusals = await attempts.follow_up(actions.link, group.id, chats, prompt, actions.core.launchers())
        finally:
            self._is_sending = False
        if len(refusals) < len(chats):
            self.set_draft(left_after(self.draft, prompt))
        if refusals:
            raise UserError(" ".join(f"{name_of(group, group.attempt(chat))}: {why}" for chat, why in refusals.items()))

    def _complain(self, problem: str) -> None:
        if problem:
            self._context.show_toast(problem)

    async def _load(self, name: str) -> None:
        await self._stored.keep_as(name)
        if self._stored.prompt != self.draft:
            self.set_draft(self._stored.prompt)
