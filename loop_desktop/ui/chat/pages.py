"""Which chat is on show, and what is remembered of it for the next time."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from loop_desktop.conversation.prompts import is_blank
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.core import Core
from loop_desktop.core.client.replica import ChatReplica, Confirm
from loop_desktop.core.client.window_memory import address_in, fields_for
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats
from loop_desktop.core.state import ChatAddress, FileAddress, SampleAddress, ServerAddress
from loop_desktop.host.clock import UNNOTICED_SECONDS
from loop_desktop.host.errors import UserError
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
    project_changed = Signal()
    commanded = Signal(str)
    """A button asks for the window's command of this name."""
    following_changed = Signal(bool)
    """Whether the chat on show follows new content. It is said again whenever the view has changed."""
    ringless_focus_changed = Signal(bool)
    """Whether the timeline has the keyboard while no row in sight shows it. It is said as often."""

    def __init__(self, context: Context, core: Core) -> None:
        super().__init__()
        self.page: ChatPage | None = None
        self.other: QWidget | None = None
        """A feature's own page, while that is on show."""
        self._project = core.memory.state.project
        self.project_machine = core.memory.state.project_machine
        self.is_covered = False
        """Another page has the whole window, so nobody sees the chat."""
        self._welcome: Welcome | None = None
        self._context = context
        self._core = core
        self._memory = core.memory
        self._opening: asyncio.Task[None] | None = None
        self.is_up = asyncio.Event()
        """The window has been painted, and has its features."""
        self._remembered: dict[str, object] = {}
        self._displays: dict[str, Display] = {}
        """What the reader had opened in each chat that has been left."""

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
    def chat(self) -> ChatReplica | None:
        return self.page.chat if self.page else None

    @property
    def machine(self) -> str:
        """That of the chat on show, or else the one that a new chat would begin on."""
        return self.chat.machine if self.chat else self.project_machine

    @property
    def shows_welcome(self) -> bool:
        return not self.page and not self.other

    @property
    def project(self) -> str:
        """The folder that a new chat would begin in."""
        return self._project

    def choose_project(self, folder: str, machine: str = "") -> None:
        if (folder, machine) != (self._project, self.project_machine):
            self.project_machine = machine
            self._project = folder
            self.project_changed.emit()

    def offer_new_chat_in(self, folder: str, machine: str = "") -> None:
        self.choose_project(folder, machine)
        self.show_chat(None)

    def page_commands(self) -> Commands | None:
        return self.page.view.commands if self.page else None

    def show_problem(self, problem: str) -> None:
        if self.page or self.other:
            self._context.show_toast(problem)
        else:
            self.welcome_if_empty()
            self.welcome.show_problem(problem)

    def welcome_if_empty(self) -> None:
        if self.shows_welcome:
            self._show_widget(self.welcome)

    def start_opening(self, work: Coroutine[Any, Any, object]) -> None:
        """Open something in place of whatever is still being opened. The present chat stays if that fails."""
        self.stop_opening()
        self._opening = tasks.start(work, self.show_problem)

    def stop_opening(self) -> None:
        if self._opening:
            self._opening.cancel()

    async def open(self, path: Path, session: str = "") -> None:
        if await asyncio.to_thread(path.is_dir):
            self.offer_new_chat_in(str(path.absolute()))
        else:
            await self.show_where_left(await self._core.open(FileAddress(str(path.absolute()), session)))

    async def carry_out(self, request: LaunchRequest) -> None:
        if request.machine:
            # The launch does not wait for it, since connecting may have questions.
            self.start_opening(self._carry_out_there(request))
            return
        if request.launcher:
            await asyncio.to_thread(request.take_environment_for, request.path)
        if request.server:
            self.show_chat(await self._core.opened(await chats.open_newest_on(self._core, request.server)))
        elif request.demo:
            self.show_chat(await self._core.open(SampleAddress()))
        elif request.agent:
            await self._begin(request)
        elif request.path:
            await self.open(Path(request.path))

    async def _begin(self, request: LaunchRequest) -> None:
        from loop_desktop.core.client.beginning import begin

        chat = await begin(self._core.on(request.machine), request)
        self.choose_project(chat.folder.project if request.source else request.path, request.machine)
        sending = asyncio.ensure_future(chat.send_or_keep(Prompt(request.prompt)))
        # A chat opens at its prompt, unless that must wait for something which the user can skip.
        await asyncio.wait([sending], timeout=UNNOTICED_SECONDS)
        self.show_chat(chat)
        await asyncio.shield(sending)

    async def _carry_out_there(self, request: LaunchRequest) -> None:
        from loop_desktop.core.client.beginning import completed_on
        from loop_desktop.ui.connecting.dialog import reach_named

        await self.is_up.wait()
        await reach_named(self, self._core, request.machine)
        core = self._core.on(request.machine)
        there, is_folder = await completed_on(core, request)
        if there.agent:
            await self._begin(there)
        elif is_folder:
            self.offer_new_chat_in(there.path if request.path else "", request.machine)
        else:
            await self.show_where_left(await core.open(FileAddress(there.path)))

    async def restore(self) -> None:
        """Show the chat that was on show last time, if it is still there."""
        address = await asyncio.to_thread(address_in, self._memory.state)
        if address and (machine := self._memory.state.machine):
            self.start_opening(self._restore_from_afar(address, machine))
        elif isinstance(address, ServerAddress):
            self.start_opening(self._restore_from_afar(address, ""))
            # A server that is slow to answer must not hold up the rest of the window.
            await asyncio.wait(filter(None, [self._opening]), timeout=SERVER_PATIENCE_SECONDS)
        elif address:
            with contextlib.suppress(UserError):
                await self.show_where_left(await self._core.open(address))

    async def _restore_from_afar(self, address: ChatAddress, machine: str) -> None:
        with contextlib.suppress(UserError):
            if machine:
                await self.is_up.wait()
            chat = await self._core.on(machine).open(address)
            await self._load_to_place(chat)
            if self.shows_welcome:
                self.show_chat(chat)

    async def show_where_left(self, chat: ChatReplica) -> None:
        """Show a chat, after fetching as much of it as it takes to go back to the reader's place."""
        await self._load_to_place(chat)
        self.show_chat(chat)

    async def _load_to_place(self, chat: ChatReplica) -> None:
        may_be_partly_here = chat.state.is_driven or chat.machine or not chat.state.is_on_server
        if may_be_partly_here and not chat.is_offline and (place := self._memory.place_in(chat.key)):
            await chat.load_all(until=place.message)

    def show_chat(
        self, chat: ChatReplica | None, then: Callable[[ChatPage], None] | None = None, instead: QWidget | None = None
    ) -> None:
        """`then` may choose another place in the chat than the remembered one. `instead` replaces the welcome."""
        if chat is not self.chat:
            self._keep_place()
            previous = self.page
            self._turn_to(chat)
            if previous:
                self._leave(previous)
            if chat:
                chat.set_shown(True)
        self.other = instead
        if chat is None:
            self._show_widget(instead or self.welcome)
        if self._welcome:
            self._welcome.show_problem("")
        self.setFocus()
        if self.page and then:
            then(self.page)
        self.update_seen()
        self._tell_focus()
        self.switched.emit()
        self.described.emit()

    def update_seen(self) -> None:
        """Tell the chat on show whether anyone can see it."""
        if self.page:
            window = self.window()
            is_in_front = window.isVisible() and window.isActiveWindow() and not window.isMinimized()
            self.page.chat.set_seen(is_in_front and not (self.is_covered or self.isHidden()))

    def remember(self, **fields: object) -> None:
        """Save the way back to the chat on show, with other fields of the `WindowState`."""
        self._keep_place()
        self._remembered = self._address_fields()
        state = {"project": self.project, "project_machine": self.project_machine, **self._remembered, **fields}
        self._memory.keep(**state)

    def is_remembered(self) -> bool:
        """Whether `remember` has been called since the way back to the chat on show last changed."""
        return not self.page or self._address_fields() == self._remembered

    def hand_over(self, successor: "ChatPages") -> None:
        """Have another window show what this one does."""
        self.stop_opening()
        successor._displays = self._displays
        page = self.page
        self.page = None
        if page:
            place = page.view.place()
            self._displays[page.chat.key] = page.view.timeline.display
            self.removeWidget(page)
            page.discard()
            successor.show_chat(page.chat, lambda shown: shown.view.restore(place))

    def rebuild_page(self) -> None:
        """Make the page of the chat on show afresh, at the same place."""
        if self.page:
            self.hand_over(self)

    def shut_down(self) -> None:
        self.stop_opening()
        if self.page:
            self.page.release()

    async def _continue(self, saved: ChatReplica, confirm: Confirm) -> None:
        from loop_desktop.core.client.beginning import take_over

        if not is_blank(saved.draft):
            chat = await take_over(self._core, saved, confirm)
            if chat and self.chat is saved:
                self.show_chat(chat, lambda page: page.view.restore(None))

    def _turn_to(self, chat: ChatReplica | None) -> None:
        if chat is None:
            self.page = None
            return
        self.page = ChatPage(self._context, self._core, chat, self._continue, self._displays.pop(chat.key, None))
        self.page.described.connect(self.described)
        self.page.view.refreshed.connect(self._tell_following)
        self.page.view.refreshed.connect(self._tell_focus)
        self._show_widget(self.page)
        # Only now, because a running chat goes to its latest prompt when it is first shown.
        if place := self._memory.place_in(chat.key):
            self.page.view.restore(place)

    def _tell_following(self) -> None:
        self.following_changed.emit(bool(self.page and self.page.view.port.following))

    def _tell_focus(self) -> None:
        view = self.page.view if self.page else None
        has_ring = view and view.attention.by_keyboard and view.attention.focused in view.drawn
        self.ringless_focus_changed.emit(bool(view and view.hasFocus() and not has_ring))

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
        chat = self.page.chat
        return fields_for(chat.state.address, chat.machine, has_draft=not is_blank(chat.draft))

    def _keep_place(self) -> None:
        if self.page and self.page.is_painted and self.page.chat.key:
            self._memory.keep_place(self.page.chat.key, self.page.view.place())

    def _leave(self, page: ChatPage) -> None:
        chat = page.chat
        if chat.key:
            self._displays[chat.key] = page.view.timeline.display
        self.removeWidget(page)
        page.discard()
        chat.set_shown(False)
        unused = not (chat.conversation.messages or chat.state.is_working) and is_blank(chat.draft)
        # Closing would lose a draft that cannot be saved.
        if unused or not (chat.state.takes_prompts or chat.has_unsaved_draft):
            tasks.start(self._core.close_chat(chat), self._context.show_toast)
