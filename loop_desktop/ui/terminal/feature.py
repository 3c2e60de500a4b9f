"""Puts the terminal's button and commands in the window. The pane itself is loaded when it is first shown."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject

from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.ui.base.key_hints import hint_command
from loop_desktop.ui.shell import LastingWork, Shell
from loop_desktop.ui.terminal.tabs import TerminalTabs
from loop_desktop.ui.widgets.buttons import IconButton

if TYPE_CHECKING:
    from loop_desktop.ui.terminal.actions import TerminalActions

ROOM_FOR_BUTTON = 560


def install(shell: Shell) -> None:
    TerminalCommands(shell)


class TerminalCommands(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        tabs = TerminalTabs(shell)
        self._tabs = tabs
        self._button = IconButton(shell.context, "square-terminal", "")
        self._button.setCheckable(True)
        self._button.clicked.connect(self._press_button)
        hint_command(shell.context, self._button, "terminal_pane")
        tabs.shown.connect(self._button.setChecked)
        tabs.pane_loaded.connect(self._connect_pane)
        shell.add_header_button(self._button)
        shell.lasting_work.append(LastingWork(tabs.programs, tabs.close_all))
        shell.window.installEventFilter(self)
        shell.pages.switched.connect(self._follow_page)
        shell.context.terminal_requested.connect(self._reveal)
        shell.follow(shell.core.changed, self._follow_core)
        self._register()
        self._follow_page()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._show_button()
        return False

    def _register(self) -> None:
        act = self._act
        with_chat = partial(self._shell.commands.register, enabled=lambda: self._tabs.chat)
        self._shell.commands.register("terminal_pane", self._toggle)
        with_chat("new_terminal", lambda: act(lambda actions: actions.new_tab()))
        with_chat("saved_commands", lambda: act(lambda actions: actions.choose_command()))
        with_chat("edit_saved_commands", lambda: act(lambda actions: actions.edit_commands()))
        with_chat("run_test", lambda: act(lambda actions: actions.run_test()))
        with_view = partial(self._shell.commands.register, enabled=lambda: self._tabs.view)
        with_view("hide_terminal", self._hide)
        with_view("leave_terminal", self._leave)
        with_view("fill_with_terminal", self._fill)
        with_view("next_terminal", partial(self._step, 1))
        with_view("previous_terminal", partial(self._step, -1))
        with_view("close_terminal", lambda: act(lambda actions: actions.close_tab()))
        with_view("terminal_attach", lambda: act(lambda actions: actions.attach_output()))
        for name in ("copy", "paste", "select_all", "find", "links", "as_text", "page_up", "page_down"):
            with_view(f"terminal_{name}", partial(self._run_in_view, f"terminal_{name}"))

    def _run_in_view(self, command: str) -> None:
        if view := self._tabs.view:
            view.commands.run(command)

    def _act(self, act: Callable[["TerminalActions"], Coroutine[Any, Any, object]]) -> None:
        from loop_desktop.ui.terminal.actions import TerminalActions

        if chat := self._tabs.chat:
            self._tabs.start(act(TerminalActions(self._tabs, chat)))

    def _connect_pane(self) -> None:
        if pane := self._tabs.pane:
            pane.bar.tab_chosen.connect(self._choose_tab)
            pane.bar.command_chosen.connect(lambda saved: self._act(lambda actions: actions.run(saved)))
            pane.link_opened.connect(lambda link: self._act(lambda actions: actions.open_link(link)))
        self._follow_page()

    def _follow_core(self) -> None:
        self._show_button()
        for machine in {"", self._shell.pages.machine}:
            self._tabs.directory_of(machine).follow()

    def _follow_page(self) -> None:
        if page := self._shell.pages.page:
            page.view.commands.register_for_rows("put_in_terminal", self._offer_code)
        if self._tabs.pane:
            self._tabs.pane.set_filling(False)
            self._act(lambda actions: actions.load_commands())
        self._follow_core()
        self._tabs.show()

    def _offer_code(self, action: RowAction) -> None:
        self._act(lambda actions: actions.offer(action.subject))

    def _reveal(self, terminal: str) -> None:
        self._tabs.start(self._tabs.reveal(terminal))

    def _show_button(self) -> None:
        self._button.setVisible(self._tabs.chat is not None and self._shell.window.width() >= ROOM_FOR_BUTTON)

    def _press_button(self) -> None:
        if self._tabs.view:
            self._hide()
        else:
            self._toggle()
        self._button.setChecked(self._tabs.view is not None)

    def _toggle(self) -> None:
        """Open the pane, go to it, or close it."""
        tabs = self._tabs
        if tabs.chat is None:
            self._shell.context.show_toast(tr("The terminal needs a chat with a folder. Start or open one first."))
            return
        if tabs.opening.locked():
            return
        if tabs.pane and tabs.pane.holds_focus:
            self._hide()
        elif tabs.listed:
            self._choose_tab(tabs.of_folder(tabs.chat).current)
        else:
            tabs.start(tabs.open_shell(tabs.chat))

    def _hide(self) -> None:
        if chat := self._tabs.chat:
            self._tabs.of_folder(chat).is_hidden = True
            self._tabs.forget_lost(chat)
            self._tabs.show()

    def _leave(self) -> None:
        if pane := self._tabs.pane:
            pane.set_filling(False)
            self._shell.pages.setFocus()

    def _fill(self) -> None:
        if (pane := self._tabs.pane) and pane.view:
            pane.view.setFocus()
            pane.set_filling(not pane.is_filling)

    def _choose_tab(self, terminal: str) -> None:
        if chat := self._tabs.chat:
            self._tabs.choose(chat, terminal, takes_focus=True)

    def _step(self, step: int) -> None:
        ids = [facts.id for facts in self._tabs.listed]
        if view := self._tabs.view:
            self._choose_tab(ids[(ids.index(view.replica.id) + step) % len(ids)])
