"""Fetching a call's long output and pictures once they are on screen, or are about to be copied."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from loop_desktop.conversation.messages import Message
from loop_desktop.conversation.withheld import is_withheld, withheld_calls
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.timeline.rows import GalleryRow, PanelsRow, Row
from loop_desktop.ui.base import tasks
from loop_desktop.ui.timeline.view import TimelineView


class WithheldResults(QObject):
    def __init__(self, view: TimelineView, chat: ChatReplica) -> None:
        super().__init__(view)
        self._view = view
        self._chat = chat
        self._asked_for: set[tuple[str, str]] = set()
        view.refreshed.connect(self._fetch_visible)
        view.commands.wrap("copy", self._with_selection_whole)
        view.commands.wrap("copy_markdown", self._with_selection_whole)

    def _fetch_visible(self) -> None:
        rows = (drawn.layout.row for drawn in self._view.drawn.values())
        wanted = {(row.key.message, call_id) for row in rows if (call_id := self._withheld_call_in(row))}
        for key, call_id in wanted - self._asked_for:
            tasks.start(chats.load_result(self._chat, key, call_id), self._view.context.show_toast)
        self._asked_for = wanted

    def _withheld_call_in(self, row: Row) -> str:
        call = None
        if isinstance(row, PanelsRow):
            call = row.call
        elif isinstance(row, GalleryRow) and row.origin == "tool":
            call = self._chat.conversation.call(row.key.message, str(row.key.item))
        if call and is_withheld(call):
            return call.id
        return ""

    def _with_selection_whole(self, copy: Callable[[], object]) -> None:
        selected = self._selected_messages()

        async def fetch_and_copy() -> None:
            await self._chat.load_results(selected)
            copy()

        if any(withheld_calls(selected)):
            tasks.start(fetch_and_copy(), self._view.context.show_toast)
        else:
            copy()

    def _selected_messages(self) -> list[Message]:
        conversation = self._chat.conversation
        start, end = self._view.copying.selected_ends() or (None, None)
        if start is None or end is None:
            return []
        first = conversation.index_of(start.key.message) or 0
        last = conversation.index_of(end.key.message) or len(conversation.messages)
        return conversation.messages[first : last + 1]
