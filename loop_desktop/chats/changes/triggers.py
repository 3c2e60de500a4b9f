"""The events after which a chat's changes may differ. Nothing is polled, so no git runs while nothing happens."""

from collections.abc import Callable
from pathlib import Path

from loop_desktop.changes.from_calls import calls_in
from loop_desktop.chats.changes.chat_ledger import ChatLedger
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import UNFINISHED, ToolKind
from loop_desktop.conversation.reducer import Change
from loop_desktop.host.watching import Watch

_ONLY_READING = frozenset({ToolKind.READ, ToolKind.SEARCH, ToolKind.FETCH, ToolKind.PLAN, ToolKind.SKILL})


class Triggers:
    """Calls `fired` when a call or a run ends, after an undo, and when the repository's index or HEAD changes."""

    def __init__(
        self, chat: Chat, tracker: ChatLedger | None, git_folder: Path | None, watch: Watch, fired: Callable[[], None]
    ) -> None:
        self._chat = chat
        self._fired = fired
        self._finished_calls: dict[str, int] = {}
        self._was_busy = self._is_busy()
        self._stops = [chat.changed.connect(self._notice)]
        if tracker:
            self._stops.append(tracker.changed.connect(fired))
        if git_folder:
            self._stops.append(watch(git_folder, fired))

    def stop(self) -> None:
        while self._stops:
            self._stops.pop()()

    def _is_busy(self) -> bool:
        return self._chat.conversation.running or bool(self._chat.shell.jobs)

    def _notice(self, change: Change) -> None:
        has_news = change.removal or (self._was_busy and not self._is_busy())
        self._was_busy = self._is_busy()
        for message in filter(None, map(self._chat.conversation.message, change.messages)):
            count = sum(
                call.status not in UNFINISHED and call.kind not in _ONLY_READING for call in calls_in([message])
            )
            has_news |= count != self._finished_calls.get(message.key, 0)
            self._finished_calls[message.key] = count
        if has_news:
            self._fired()
