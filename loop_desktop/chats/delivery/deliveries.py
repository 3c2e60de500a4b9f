"""The deliveries of all open chats, and what they share."""

from collections.abc import Callable

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.delivery.delivery import Delivery
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.delivery.look_ups import PullLookUps
from loop_desktop.host.task_set import TaskSet


class Deliveries:
    def __init__(self, chats: OpenChats, say: Callable[[str], None]) -> None:
        self.look_ups = PullLookUps()
        self._say = say
        self._open: dict[Chat, Delivery] = {}
        self._closing = TaskSet()
        chats.closing.connect(self._let_go)

    async def of(self, chat: Chat) -> Delivery:
        if chat not in self._open:
            self._open[chat] = Delivery(chat, self._say)
        delivery = self._open[chat]
        await delivery.load()
        return delivery

    async def close(self) -> None:
        for chat in list(self._open):
            self._let_go(chat)
        await self._closing.wait()

    def _let_go(self, chat: Chat) -> None:
        if delivery := self._open.pop(chat, None):
            self._closing.start(delivery.close())
