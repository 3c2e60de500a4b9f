"""Brings a new prompt or command to the top of the timeline, and tells screen readers how a turn ended."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from loop_desktop.conversation.messages import Ending, Notice, Role, source_text
from loop_desktop.conversation.prompts import command_in
from loop_desktop.conversation.state import Activity
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.composer.composer import Send
from loop_desktop.ui.timeline.markdown_browser import plain_words
from loop_desktop.ui.timeline.view import TimelineView

LONGEST_ANNOUNCED = 400


class TurnWatch(QObject):
    def __init__(self, chat: ChatReplica, view: TimelineView, send: Send, dock: QWidget) -> None:
        super().__init__(dock)
        self._dock = dock
        self._chat = chat
        self._view = view
        self._send = send
        self._activity = chat.conversation.run.activity
        self._just_sent = False
        self._latest_prompt = self._prompt_at_end() if chat.conversation.running else ""
        self._latest_command = chat.state.shell_jobs[-1].id if chat.state.shell_jobs else ""
        self._cut_in = False

    def notice(self) -> None:
        before = self._activity
        self._activity = self._chat.conversation.run.activity
        # A server reports its run first and the prompt later, and goes through its queue within one run.
        if self._activity is Activity.PROMPT and (prompt := self._prompt_at_end()) not in ("", self._latest_prompt):
            self._latest_prompt = prompt
            # A prompt from the queue leaves a reader who is further up in place.
            if self._just_sent or self._cut_in or self._view.place() is None:
                self._view.hold_latest_prompt()
            self._cut_in = False
            self._just_sent = False
        elif before is Activity.PROMPT and self._activity is Activity.IDLE:
            self._announce_reply()
        if before is not Activity.IDLE and self._activity is Activity.IDLE:
            self._just_sent = False
        self._show_new_command()

    async def submit(self) -> None:
        self._just_sent |= not self._chat.conversation.running and not command_in(self._chat.draft.text)
        try:
            await self._send()
        except UserError:
            self._just_sent = False
            raise

    def expect_prompt(self) -> None:
        self._cut_in = True

    def _show_new_command(self) -> None:
        messages = self._chat.conversation.messages
        last = messages[-1] if messages else None
        if last and last.notice is Notice.SHELL and last.ending is Ending.OPEN and last.key != self._latest_command:
            self._latest_command = last.key
            self._view.hold_message(last.key)

    def _prompt_at_end(self) -> str:
        messages = self._chat.conversation.messages
        if messages and messages[-1].role is Role.USER:
            return messages[-1].key
        return ""

    def _announce_reply(self) -> None:
        reply = next((m for m in reversed(self._chat.conversation.messages) if m.role is not Role.NOTICE), None)
        if reply is None or reply.role is Role.USER or reply.ending is Ending.ABORTED:
            announce(self._dock, tr("Stopped"))
        elif reply.ending is Ending.FAILED:
            announce(self._dock, tr("The run failed. {reason}", reason=reply.error[:LONGEST_ANNOUNCED]))
        else:
            announce(self._dock, tr("Reply finished. {text}", text=plain_words(source_text(reply)[:LONGEST_ANNOUNCED])))
