"""Puts the form for a new chat on the welcome page, whenever that is on show, and offers a terminal."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.start.new_chat_form import NewChatForm


def install(shell: Shell) -> None:
    offer = NewChatOffer(shell)
    shell.pages.switched.connect(offer.refresh)
    shell.settings_closed.connect(offer.refresh)
    offer.refresh()
    shell.commands.register("terminal", lambda: _open_terminal(shell), enabled=lambda: _folder_on_show(shell))


def _open_terminal(shell: Shell) -> None:
    from loop_desktop.core.requests import projects

    tasks.start(projects.open_terminal(shell.core, _folder_on_show(shell)), shell.pages.show_problem)


def _folder_on_show(shell: Shell) -> str:
    if shell.pages.chat:
        return shell.pages.chat.folder.path
    return shell.pages.project


class NewChatOffer(QObject):
    """Builds the form only when it is first needed, since that looks for every agent."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell

    def refresh(self) -> None:
        if not self._shell.pages.page and not self._shell.pages.other:
            self._form.refresh()
            self._shell.pages.welcome.setFocus()

    @cached_property
    def _form(self) -> "NewChatForm":
        from loop_desktop.ui.start.new_chat_form import NewChatForm

        form = NewChatForm(self._shell)
        self._shell.pages.welcome.add_form(form)
        return form
