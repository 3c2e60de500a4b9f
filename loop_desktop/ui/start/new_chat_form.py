"""Beginning a chat: the project folder, and whichever agents and models this computer has."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats, projects
from loop_desktop.core.requests.projects import AgentChoice, KnownAgent, LastUsed, built_in_with
from loop_desktop.core.state import NewChatAddress
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import is_installed_here
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import PROVIDERS, Profile, load_profiles
from loop_desktop.host.model_servers import providers_with_keys, running_ollama
from loop_desktop.ui.base import tasks
from loop_desktop.ui.composer.agent_words import translated
from loop_desktop.ui.settings.model_form import ModelForm
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton
from loop_desktop.ui.widgets.file_dialog import FileDialog


def ollama_address() -> str:
    """`OLLAMA_HOST` is how Ollama's own client is told."""
    host = os.environ.get("OLLAMA_HOST", "").strip()
    if not host or "://" in host:
        return host or PROVIDERS["ollama"].url
    if ":" in host.rpartition("]")[2]:
        return f"http://{host}"
    return f"http://{host}:11434"


class NewChatForm(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        context = shell.context
        self._shell = shell
        self._context = context
        self._pages = shell.pages
        self._core = shell.core
        self._servers: tuple[str, ...] = ()
        shell.follow(self._core.directory.changed, self._follow_servers)
        shell.closing.connect(self.stop)
        self._looking: asyncio.Task[None] | None = None
        self._ollama: list[Profile] = []
        self._agents: list[KnownAgent] = []
        self._profiles: list[Profile] = []
        self._recalling: asyncio.Task[None] | None = None
        self.offers: list[FlatButton] = []
        self.project = QLineEdit(placeholderText=tr("The folder that the agent works in"))
        self.project.setAccessibleName(tr("Project folder"))
        self.project.returnPressed.connect(self._go_to_offers)
        self.project.textChanged.connect(self._follow_project)
        self._last: LastUsed | None = None
        self._browse = IconButton(context, "folder-open", tr("Choose a folder…"))
        self._browse.clicked.connect(self._choose_folder)
        self.command = QLineEdit(placeholderText=tr("Any other ACP agent: type its command and press Enter"))
        self.command.setAccessibleName(tr("Command of another agent"))
        self.command.returnPressed.connect(lambda: self._begin(self.command.text()))
        self.worktree = QCheckBox(tr("In a new worktree"))
        self.worktree.setToolTip(tr("A checkout of its own on a new branch, so that several chats can work at once"))
        card = QFrame()
        card.setObjectName("card")
        self._list = QVBoxLayout(card)
        self._list.setContentsMargins(5, 5, 5, 5)
        self._list.setSpacing(0)
        folder = QHBoxLayout()
        folder.addWidget(self.project)
        folder.addWidget(self._browse)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        column.addWidget(plain_text.label(tr("Project folder"), "caption"))
        column.addLayout(folder)
        column.addWidget(self.worktree)
        column.addSpacing(8)
        column.addWidget(plain_text.label(tr("Start a chat with"), "caption"))
        column.addWidget(card)
        column.addWidget(self.command)
        self.setFocusProxy(self.project)

    def refresh(self) -> None:
        if self._pages.project or not self.project.text():
            self.project.setText(self._pages.project or _usual_project())
        self.stop()
        self._looking = tasks.start(self._look_around(), self._pages.show_problem)

    def stop(self) -> None:
        for task in filter(None, (self._looking, self._recalling)):
            task.cancel()

    def _go_to_offers(self) -> None:
        if self.offers:
            self.offers[0].setFocus(Qt.FocusReason.TabFocusReason)

    def _folder(self) -> str:
        typed = self.project.text().strip()
        return os.path.abspath(os.path.expanduser(typed)) if typed else ""  # noqa: PTH100, PTH111 (~nobody raises)

    def _follow_project(self) -> None:
        async def recall() -> None:
            if (last := await self._last_used()) != self._last:
                self._last = last
                self._offer()

        if self._recalling:
            self._recalling.cancel()
        if self._agents:
            self._recalling = tasks.start(recall(), self._pages.show_problem)

    def _follow_servers(self) -> None:
        if (servers := self._core.directory.listing.servers) != self._servers:
            self._servers = servers
            if self._agents:
                self._offer()

    async def _last_used(self) -> LastUsed | None:
        return await projects.last_used_in(self._core, self._folder(), self._context.settings.current.agent_modes)

    async def _look_around(self) -> None:
        try:
            self._profiles = await asyncio.to_thread(load_profiles)
        except UserError as error:
            self._profiles = []
            self._pages.show_problem(str(error))
        self._agents = self._agents or await projects.agents(self._core)
        self._last = await self._last_used()
        self._servers = self._core.directory.listing.servers
        self._offer()
        # The login shell may know of more agents and keys.
        keys = providers_with_keys()
        agents = await projects.agents_of_login_shell(self._core, always_asks=False)
        if agents != self._agents or keys != providers_with_keys():
            self._agents = agents
            self._offer()
        if (found := await running_ollama(ollama_address())) != self._ollama:
            self._ollama = found
            self._offer()

    def _offer(self) -> None:
        focused = next((button.accessibleName() for button in self.offers if button.hasFocus()), None)
        for button in self.offers:
            button.hide()
            button.deleteLater()
        self.offers = []
        agents = self._agents
        if self._last:
            names = " · ".join(map(translated, self._last.names))
            self._add("history", names, tr("Last used here"), partial(self._begin, self._last.agent))
        for profile in self._profiles:
            self._add("sparkles", profile.model, urlsplit(profile.url).netloc, partial(self._use, profile))
        for agent in (agent for agent in agents if agent.installed):
            self._add("bot", agent.label, tr("Installed"), partial(self._begin, agent.choice))
        for command in self._context.settings.current.agent_commands:
            self._add("bot", command, tr("Your command"), partial(self._begin, command))
        for url in self._servers:
            self._add("server", "Loop", urlsplit(url).netloc, partial(self._begin_on, url))
        if self._ollama:
            self._add("cpu", "Ollama", tr("Running"), partial(self._ask, self._ollama[0], listed=True))
        for name in providers_with_keys():
            found = tr("Key found in {variable}", variable=PROVIDERS[name].variable)
            self._add("key-round", PROVIDERS[name].label, found, partial(self._ask, Profile(name), listed=True))
        self._add("plus", tr("Add a model…"), tr("An API key or a local server"), partial(self._ask, Profile("openai")))
        for agent in (agent for agent in agents if not agent.installed):
            button = self._add("download", agent.label, tr("Not installed"), partial(self._begin, agent.choice), True)
            button.setToolTip(plain_text.tooltip(agent.install_hint))
        for button in self.offers:
            if button.accessibleName() == focused:
                button.setFocus()

    def _add(self, icon: str, title: str, note: str, action: Callable[[], None], muted: bool = False) -> FlatButton:
        button = FlatButton(self._context, title, icon_name=icon, muted=muted)
        button.hint = note
        button.setAccessibleDescription(note)
        button.clicked.connect(lambda: action())
        self._list.addWidget(button)
        button.show()
        self.offers.append(button)
        return button

    def _ask(self, server: Profile, *, listed: bool = False) -> None:
        form = ModelForm(server, self._saved, self)
        form.open()
        if listed:
            form.list_models()

    def _saved(self, profile: Profile) -> None:
        self._profiles = [*(other for other in self._profiles if other != profile), profile]
        self._offer()
        self._use(profile)

    def _use(self, profile: Profile) -> None:
        self._begin(built_in_with(profile))

    def _begin(self, choice: AgentChoice | str) -> None:
        """A text is an agent's name or command line."""

        async def begin() -> None:
            if not (path := self._folder()):
                self.project.setFocus()
                raise UserError(tr("Choose a project folder first."))
            agent = await projects.agent_named(self._core, choice) if isinstance(choice, str) else choice
            last = self._last

            async def open_in(folder: str) -> ChatReplica:
                choices = last.choices if last and last.agent == agent else None
                chat = await self._core.open(NewChatAddress(agent, folder), choices=choices)
                self._pages.project = path
                return chat

            if self.worktree.isChecked():
                from loop_desktop.ui.changes.worktrees import offer_worktree

                offer_worktree(self._shell, path, "", open_in)
            else:
                self._pages.show_chat(await open_in(path))

        self._pages.start_opening(begin())

    def _begin_on(self, url: str) -> None:
        """A Loop server also takes a chat without a project, for which the folder is left empty."""

        async def begin() -> None:
            self._pages.show_chat(
                await self._core.opened(await chats.begin_on(self._core, url, self.project.text().strip()))
            )

        self._pages.start_opening(begin())

    def _choose_folder(self) -> None:
        dialog = FileDialog(self, tr("Choose a project folder"), self.project.text() or str(Path.home()))
        dialog.setFileMode(FileDialog.FileMode.Directory)
        dialog.fileSelected.connect(self.project.setText)
        dialog.open()


def _usual_project() -> str:
    """A launcher starts us in the home, the root or our own folder, and none should become a project by default."""
    try:
        here = Path.cwd()
    except OSError:
        return ""
    if here in (Path.home(), here.parent) or is_installed_here(here):
        return ""
    return str(here)
