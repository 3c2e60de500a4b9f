"""Puts the form for a new chat on the welcome page, whenever that is on show, and offers a terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from loop_desktop.host.folders import is_installed_here
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.start.new_chat_form import NewChatForm


def install(shell: Shell) -> None:
    offer = NewChatOffer(shell)
    shell.pages.switched.connect(offer.show_form)
    shell.settings_closed.connect(offer.show_form)
    offer.show_form()
    shell.commands.register("terminal", lambda: _open_terminal(shell), enabled=lambda: _folder_on_show(shell))


def _open_terminal(shell: Shell) -> None:
    from loop_desktop.core.requests import projects

    tasks.start(projects.open_terminal(shell.core, _folder_on_show(shell)), shell.pages.show_problem)


def _folder_on_show(shell: Shell) -> str:
    """The system's terminal is for this computer's folders."""
    pages = shell.pages
    if pages.machine:
        return ""
    return pages.chat.folder.path if pages.chat else pages.project


class NewChatOffer(QObject):
    """Builds the form only when it is first needed."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._pages = shell.pages
        self._form: NewChatForm | None = None
        shell.add_command_scope(self._commands)
        shell.pages.project_changed.connect(self._follow_project)

    def show_form(self) -> None:
        if not self._pages.shows_welcome:
            return
        if self._form is None:
            from loop_desktop.ui.start.new_chat_form import NewChatForm

            if not (self._pages.project or self._pages.project_machine):
                self._pages.choose_project(_folder_of_launch())
            self._form = NewChatForm(self._shell)
            self._pages.welcome.add_form(self._form)
        self._form.refresh()
        self._pages.welcome.setFocus()

    def _follow_project(self) -> None:
        if self._form and self._pages.shows_welcome:
            self._form.refresh()

    def _commands(self) -> Commands | None:
        return self._form.commands if self._form and self._pages.shows_welcome else None


def _folder_of_launch() -> str:
    """A launcher starts us in the home, the root or our own folder, and none should become a project by default."""
    try:
        here = Path.cwd()
    except OSError:
        return ""
    if here in (Path.home(), here.parent) or is_installed_here(here):
        return ""
    return str(here)
