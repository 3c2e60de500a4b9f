"""Which chat is on show, and what is remembered of it for the next time."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from loop_desktop.backends.address import FileAddress, NewChatAddress, SampleAddress, ServerAddress
from loop_desktop.backends.interface import Ability
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.last_shown import address_in, fields_for
from loop_desktop.chats.launch import LaunchRequest
from loop_desktop.chats.prompts.drafts import is_blank
from loop_desktop.chats.prompts.turns import PATIENCE_SECONDS
from loop_desktop.chats.services import Services
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.task_set import TaskSet
from loop_desktop.timeline.display import Display
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.chat.page import ChatPage

if TYPE_CHECKING:
    from loop_desktop.ui.chat.welcome import Welcome

SERVER_PATIENCE_SECONDS = 1


class ChatPages(QStackedWidget):
    """Holds the welcome, and the page of the chat on show."""

    filling = Signal()
    """A page is about to be put on show."""
    switched = Signal()
    described = Signal()
    """The title or the project on show may have changed."""
    commanded = Signal(str)
    """A button asks for the window's command of this name."""

    def __init__(self, context: Context, services: Services) -> None:
        super().__init__()
        self.page: ChatPage | None = None
        self.other: QWidget | None = None
        """A feature's own page, while that is on show."""
        self.project = services.marks.window.project
        """The folder that a new chat would begin in."""
        self._welcome: Welcome | None = None
        self._context = context
        self._services = services
        self._chats = services.chats
        self._marks = services.marks
        self._opening: asyncio.Task[None] | None = None
        self._remembered: dict[str, object] = {}
        self._displays: dict[str, Display] = {}
        """What the reader had opened in each chat that has been left."""
        self._closing = TaskSet()

    @property
    def welcome(self) -> "Welcome":
        """Most launches go straight to a chat, and never need it."""
        if self._welcome is None:
            from loop_desktop.ui.chat.welcome import Welcome

            self._welcome = Welcome(self._context)
            self._welcome.open_button.clicked.connect(lambda: self.commanded.emit("open_file"))
            self._welcome.demo_button.clicked.connect(lambda: self.commanded.emit("demo"))
            self.addWidget(self._welcome)
        return self._welcome

    @property
    def chat(self) -> Chat | None:
        return self.page.chat if self.page else None

    def page_commands(self) -> Commands | None:
        return self.page.view.commands if self.page else None

    def show_problem(self, problem: str) -> None:
        if self.page or self.other:
            self._context.show_toast(problem)
        else:
            self.welcome_if_empty()
            self.welcome.show_problem(problem)

    def welcome_if_empty(self) -> None:
        if not self.page and not self.other:
            self._show_widget(self.welcome)

    def start_opening(self, work: Coroutine[Any, Any, object]) -> None:
        """Open something in place of whatever is still being opened. The present chat stays if that fails."""
        if self._opening:
            self._opening.cancel()
        for chat in self._chats.chats:
            if chat.conversation.loading.fraction is not None and chat is not self.chat:
                self._close(chat)
        self._opening = tasks.start(work, self.show_problem)

    async def open(self, path: Path, session: str = "") -> None:
        if path.is_dir():
            self.project = str(path.absolute())
            self.show_chat(None)
        else:
            self.show_chat(await self._chats.open(FileAddress(str(path.absolute()), session)))

    async def carry_out(self, request: LaunchRequest) -> None:
        request.take_environment_for(request.path)
        if request.server:
            self.show_chat(await self._services.servers.attach(request.server))
        elif request.demo:
            self.show_chat(await self._chats.open(SampleAddress()))
        elif request.agent:
            chat = await self._begin(request)
            chat.backend.start_in_mode(request.mode)
            self.project = chat.workspace.project if request.source else request.path
            sending = asyncio.ensure_future(chat.send(Prompt(request.prompt)))
            # A chat opens at its prompt, unless that must wait for something which the user can skip.
            await asyncio.wait([sending], timeout=PATIENCE_SECONDS)
            self.show_chat(chat)
            await asyncio.shield(sending)
        elif request.path:
            await self.open(Path(request.path))

    async def _begin(self, request: LaunchRequest) -> Chat:
        async def open_in(folder: str) -> Chat:
            return await self._chats.open(NewChatAddress(request.agent, folder))

        if request.source:
            from loop_desktop.chats.branching.launching import carry_on

            return await carry_on(self._chats, request)
        if not request.worktree:
            return await open_in(request.path)
        from loop_desktop.chats.changes.worktrees import begin_in_worktree, usual_order

        order = await asyncio.to_thread(usual_order, request.path, request.prompt)
        return await begin_in_worktree(order, open_in)

    async def restore(self) -> None:
        """Show the chat that was on show last time, if it is still there."""
        address = address_in(self._marks.window)
        if isinstance(address, ServerAddress):
            self.start_opening(self._restore_from_server(address))
            # A server that is slow to answer must not hold up the rest of the window.
            await asyncio.wait(filter(None, [self._opening]), timeout=SERVER_PATIENCE_SECONDS)
        elif address:
            with contextlib.suppress(UserError):
                self.show_chat(await self._chats.open(address))

    async def _restore_from_server(self, address: ServerAddress) -> None:
        with contextlib.suppress(UserError):
            chat = await self._chats.open(address)
            if not self.page:
                self.show_chat(chat)

    def show_chat(
        self, chat: Chat | None, then: Callable[[ChatPage], None] | None = None, instead: QWidget | None = None
    ) -> None:
        """`then` may choose another place in the chat than the remembered one. `instead` replaces the welcome."""
        if chat is not self.chat:
            self._keep_place()
            previous = self.page
            self._turn_to(chat)
            if previous:
                self._leave(previous)
            self._services.releaser.note_shown(chat)
        self.other = instead
        if chat is None:
            self._show_widget(instead or self.welcome)
        if self._welcome:
            self._welcome.show_problem("")
        self.setFocus()
        if self.page and then:
            then(self.page)
        self.update_seen()
        self.switched.emit()
        self.described.emit()

    def update_seen(self) -> None:
        """Tell the chat on show whether anyone can see it."""
        if self.page:
            window = self.window()
            self.page.chat.set_seen(window.isActiveWindow() and not window.isMinimized())

    def remember(self, **fields: object) -> None:
        """Save the way back to the chat on show, with other fields of the `WindowState`."""
        self._keep_place()
        self._remembered = self._address_fields()
        state = {"project": self.project, **self._remembered, **fields}
        self._save(lambda: self._marks.set_window(**state))

    def is_remembered(self) -> bool:
        """Whether `remember` has been called since the way back to the chat on show last changed."""
        return not self.page or self._address_fields() == self._remembered

    def hand_over(self, successor: "ChatPages") -> None:
        """Have another window show what this one does."""
        if self._opening:
            self._opening.cancel()
        successor._displays = self._displays
        page = self.page
        self.page = None
        if page:
            place = page.view.place()
            self._displays[page.chat.id] = page.view.timeline.display
            page.discard()
            successor.show_chat(page.chat, lambda shown: shown.view.restore(place))

    async def shut_down(self) -> None:
        if self._opening:
            self._opening.cancel()
        if self.page:
            self.page.release()
            if self.page.chat not in self._chats.chats:
                await self.page.chat.close()
        await self._closing.wait()

    async def _continue(self, saved: Chat) -> None:
        from loop_desktop.chats.saved.continuing import take_over

        if not is_blank(saved.draft):
            chat = await take_over(self._chats, saved)
            if self.chat is saved:
                self.show_chat(chat, lambda page: page.view.restore(None))

    def _turn_to(self, chat: Chat | None) -> None:
        if chat is None:
            self.page = None
            return
        self.page = ChatPage(self._context, chat, self._continue, self._displays.pop(chat.id, None))
        self.page.described.connect(self.described)
        self._show_widget(self.page)
        # Only now, because a running chat goes to its latest prompt when it is first shown.
        marks = self._marks.chats.get(chat.id)
        if marks and marks.place:
            self.page.view.restore(marks.place)

    def _show_widget(self, widget: QWidget) -> None:
        self.filling.emit()
        if self.indexOf(widget) < 0:
            self.addWidget(widget)
        self.setCurrentWidget(widget)
        widget.show()
        self.setFocusProxy(widget)

    def _address_fields(self) -> dict[str, object]:
        if not self.page:
            return fields_for(None, has_draft=False)
        return fields_for(self.page.chat.backend.address, has_draft=not is_blank(self.page.chat.draft))

    def _keep_place(self) -> None:
        if self.page and self.page.is_painted and (name := self.page.chat.id):
            place = self.page.view.place()
            known = self._marks.chats.get(name)
            if place != (known.place if known else None):
                self._save(lambda: self._marks.change(name, place=place))

    def _save(self, change: Callable[[], None]) -> None:
        try:
            change()
        except UserError as error:
            self._context.show_toast(str(error))

    def _leave(self, page: ChatPage) -> None:
        chat = page.chat
        if chat.id:
            self._displays[chat.id] = page.view.timeline.display
        self.removeWidget(page)
        page.discard()
        chat.set_seen(False)
        unused = not chat.conversation.messages and is_blank(chat.draft)
        # Closing would lose a draft that cannot be saved.
        if unused or not (Ability.PROMPT in chat.backend.abilities or chat.has_unsaved_draft):
            self._close(chat)

    def _close(self, chat: Chat) -> None:
        self._closing.add(tasks.start(self._chats.close(chat), self._context.show_toast))
