"""Beginning a chat: the project folder, and whichever agents and models this computer has."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from loop_desktop.backends.address import NewChatAddress
from loop_desktop.chats.agents import AgentChoice, built_in_with, choice_named, known_agents
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.recent import LastUsed, last_used
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import is_installed_here
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import PROVIDERS, Profile, load_profiles
from loop_desktop.host.model_servers import providers_with_keys, running_ollama
from loop_desktop.host.programs import search_path, user_environment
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
        self._chats = shell.services.chats
        self._servers = shell.services.servers
        shell.follow(self._servers.changed, self._offer)
        shell.closing.connect(self.stop)
        self._looking: asyncio.Task[None] | None = None
        self._ollama: list[Profile] = []
        self._path = ""
        self.offers: list[FlatButton] = []
        self.project = QLineEdit(placeholderText=tr("The folder that the agent works in"))
        self.project.setAccessibleName(tr("Project folder"))
        self.project.returnPressed.connect(lambda: self.offers[0].setFocus(Qt.FocusReason.TabFocusReason))
        self.project.textChanged.connect(self._follow_project)
        self._last: LastUsed | None = None
        self._browse = IconButton(context, "folder-open", tr("Choose a folder…"))
        self._browse.clicked.connect(self._choose_folder)
        self.command = QLineEdit(placeholderText=tr("Any other ACP agent: type its command and press Enter"))
        self.command.setAccessibleName(tr("Command of another agent"))
        self.command.returnPressed.connect(lambda: self._begin(lambda: choice_named(self.command.text())))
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
        self._last = last_used(self._folder(), self._context.settings.current.agent_modes)
        self._offer()
        self.stop()
        self._looking = tasks.start(self._look_around(), self._pages.show_problem)

    def stop(self) -> None:
        if self._looking:
            self._looking.cancel()

    def _folder(self) -> str:
        typed = self.project.text().strip()
        return os.path.abspath(os.path.expanduser(typed)) if typed else ""  # noqa: PTH100, PTH111 (~nobody raises)

    def _follow_project(self) -> None:
        last = last_used(self._folder(), self._context.settings.current.agent_modes)
        if last != self._last:
            self._last = last
            self._offer()

    async def _look_around(self) -> None:
        # The login shell may know of more agents and keys.
        keys = providers_with_keys()
        path = (await user_environment())["PATH"]
        if path != (self._path or search_path()) or keys != providers_with_keys():
            self._path = path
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
        try:
            profiles = load_profiles()
        except UserError as error:
            profiles = []
            self._pages.show_problem(str(error))
        agents = known_agents(self._path)
        if self._last:
            names = " · ".join(map(translated, self._last.names))
            self._add("history", names, tr("Last used here"), partial(self._begin_with, self._last.agent))
        for profile in profiles:
            self._add("sparkles", profile.model, urlsplit(profile.url).netloc, partial(self._use, profile))
        for agent in (agent for agent in agents if agent.installed):
            self._add("bot", agent.label, tr("Installed"), partial(self._begin_with, agent.choice))
        for command in self._context.settings.current.agent_commands:
            self._add("bot", command, tr("Your command"), partial(self._begin, partial(choice_named, command)))
        for url in self._servers.urls:
            self._add("server", "Loop", urlsplit(url).netloc, partial(self._begin_on, url))
        if self._ollama:
            self._add("cpu", "Ollama", tr("Running"), partial(self._ask, self._ollama[0], listed=True))
        for name in providers_with_keys():
            found = tr("Key found in {variable}", variable=PROVIDERS[name].variable)
            self._add("key-round", PROVIDERS[name].label, found, partial(self._ask, Profile(name), listed=True))
        self._add("plus", tr("Add a model…"), tr("An API key or a local server"), partial(self._ask, Profile("openai")))
        for agent in (agent for agent in agents if not agent.installed):
            button = self._add(
                "download", agent.label, tr("Not installed"), partial(self._begin_with, agent.choice), True
            )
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
        self._offer()
        self._use(profile)

    def _use(self, profile: Profile) -> None:
        self._begin_with(built_in_with(profile))

    def _begin_with(self, agent: AgentChoice) -> None:
        self._begin(lambda: agent)

    def _begin(self, make: Callable[[], AgentChoice]) -> None:
        async def begin() -> None:
            if not (path := self._folder()):
                self.project.setFocus()
                raise UserError(tr("Choose a project folder first."))
            agent = make()
            last = self._last

            async def open_in(folder: str) -> Chat:
                chat = await self._chats.open(NewChatAddress(agent, folder))
                if last and last.agent == agent:
                    chat.backend.prefer(last.choices)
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
            self._pages.show_chat(await self._servers.begin(url, self.project.text().strip()))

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
