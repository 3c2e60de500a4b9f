"""The chats that wait, run or have finished unread, and what each is doing."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, QTimer

from loop_desktop.conversation.messages import Ending, Role, Thinking, ToolCall
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.core.client.directory import RUNNING, SCHEDULED, UNREAD, WAITING, ListedChat
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Undo
from loop_desktop.timeline.labels import action_label, active_call

ACTIVE = ":active"
_ORDER = {WAITING: 0, RUNNING: 1, UNREAD: 2, SCHEDULED: 3}
_LOOK_BACK = 32
_PAUSE_MS = 400


def is_active(item: ListedChat) -> bool:
    entry = item.entry
    return bool(item.chat or entry.waiting or entry.unfinished or entry.unread) and item.state in _ORDER


def in_order(active: Iterable[ListedChat]) -> list[ListedChat]:
    """The order is not by time, or running chats would keep changing places."""
    return sorted(active, key=lambda item: (_ORDER.get(item.state, 0), item.entry.id))


def next_in_need(active: list[ListedChat], on_show: ChatReplica | None) -> ListedChat | None:
    """Those that wait come first, in a round. An unread chat leaves the list once it has been seen."""
    needy = [item for item in active if item.state in (WAITING, UNREAD)]
    place = next((number for number, item in enumerate(needy) if on_show and item.chat is on_show), None)
    others = needy if place is None else needy[place + 1 :] + needy[:place]
    return others[0] if others else None


def doing(item: ListedChat) -> str:
    state = item.state
    conversation = item.chat.conversation if item.chat else None
    if item.chat and item.chat.is_offline and state != UNREAD:
        return tr("offline")
    if item.waits_in_terminal:
        return tr("waiting in your terminal")
    if state == SCHEDULED:
        return tr("waiting for the usage limit")
    if state == UNREAD:
        failed = conversation and conversation.messages and conversation.messages[-1].ending is Ending.FAILED
        return tr("failed") if failed else tr("finished")
    if conversation and conversation.approvals:
        return tr("needs approval")
    if conversation and conversation.questions:
        return tr("asks a question")
    if conversation and conversation.running:
        return _work_of(conversation)
    return tr(state)


def _work_of(conversation: Conversation) -> str:
    if conversation.run.compacting_since:
        return tr("compacting")
    for message in reversed(conversation.messages[-3:]):
        if message.role is Role.USER:
            break
        calls = [part for part in message.parts[-_LOOK_BACK:] if isinstance(part, ToolCall)]
        if call := active_call(calls, generating=False):
            words = " ".join(action_label(call)[:200].split())
            return words[:1].lower() + words[1:]
        if message.ending is Ending.OPEN and message.parts and not calls:
            return tr("thinking") if isinstance(message.parts[-1], Thinking) else tr("writing")
    return tr("working")


class ActivityWatch(QObject):
    """Calls back when what a running chat is doing reads differently, and not for each word that it streams."""

    def __init__(self, parent: QObject, changed: Callable[[], object]) -> None:
        super().__init__(parent)
        self._changed = changed
        self._connections: dict[ChatReplica, Undo] = {}
        self._shown: list[str] = []
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._compare)

    def follow(self, chats: Iterable[ChatReplica]) -> None:
        running = [chat for chat in chats if chat.conversation.running]
        for chat in self._connections.keys() - running:
            self._connections.pop(chat)()
        for chat in running:
            if chat not in self._connections:
                self._connections[chat] = chat.changed.connect(lambda _: self._compare_soon())

    def _compare_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _compare(self) -> None:
        shown = [_work_of(chat.conversation) for chat in self._connections]
        if shown != self._shown:
            self._shown = shown
            self._changed()
