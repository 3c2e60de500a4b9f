"""The ways to get an agent that the agent picker ends with."""

import asyncio
import os
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from loop_desktop.core.requests.projects import built_in_with
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import PROVIDERS, Profile
from loop_desktop.host.model_servers import providers_with_keys, running_ollama
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.start.pick_list import Pick


def ollama_address() -> str:
    """`OLLAMA_HOST` is how Ollama's own client is told."""
    host = os.environ.get("OLLAMA_HOST", "").strip()
    if not host or "://" in host:
        return host or PROVIDERS["ollama"].url
    if ":" in host.rpartition("]")[2]:
        return f"http://{host}"
    return f"http://{host}:11434"


class AgentSetUp(QObject):
    model_added = Signal(object)
    """The `AgentChoice` of the built-in agent with a model that has just been saved."""
    found = Signal()
    """`picks` has changed."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._ollama: list[Profile] = []
        self._looking: asyncio.Task[None] | None = None
        shell.closing.connect(self._stop)

    def look_for_ollama(self) -> None:
        async def look() -> None:
            self._ollama = await running_ollama(ollama_address())
            self.found.emit()

        self._stop()
        self._looking = tasks.start(look(), self._shell.context.show_toast)

    def picks(self) -> list[Pick]:
        picks = [Pick("Ollama", self._listing(server), tr("Running"), icon="cpu") for server in self._ollama[:1]]
        for name in providers_with_keys():
            found = tr("Key found in {variable}", variable=PROVIDERS[name].variable)
            picks.append(Pick(PROVIDERS[name].label, self._listing(Profile(name)), found, icon="key-round"))
        install = partial(self._shell.commands.run, "agent_settings")
        add = partial(self._ask, Profile("openai"), lists_models=False)
        return [
            *picks,
            Pick(tr("Install an agent…"), install, icon="download"),
            Pick(tr("Add a model…"), add, tr("An API key or a local server"), icon="plus"),
        ]

    def _listing(self, server: Profile) -> Callable[[], None]:
        return partial(self._ask, server, lists_models=True)

    def _ask(self, server: Profile, *, lists_models: bool) -> None:
        from loop_desktop.ui.settings.model_form import ModelForm

        form = ModelForm(server, lambda profile: self.model_added.emit(built_in_with(profile)), self._shell.window)
        form.open()
        if lists_models:
            form.list_models()

    def _stop(self) -> None:
        if self._looking:
            self._looking.cancel()
