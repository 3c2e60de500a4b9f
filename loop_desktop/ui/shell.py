"""What a feature may use of the window. A feature is a folder whose `feature.py` has `install(shell)`."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, ParamSpec

from msgspec import Struct
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLayout, QWidget

from loop_desktop.core.client.core import Core
from loop_desktop.host import signals
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.chat.pages import ChatPages
from loop_desktop.ui.widgets.settings_page import FillPage, SettingsPage
from loop_desktop.ui.widgets.side_pane import SidePane
from loop_desktop.ui.widgets.split import Split

Arguments = ParamSpec("Arguments")


class Places(Struct, frozen=True):
    """Where features put their widgets."""

    split: Split
    side_pane: SidePane
    beside_title: QLayout
    header_buttons: QLayout
    under_chat: QLayout
    cover: Callable[[QWidget | None], None]


class LastingWork(NamedTuple):
    """Programs of a feature's that go on when the window closes, unless the user stops them."""

    names: Callable[[], list[str]]
    stop: Callable[[], Awaitable[None]]


class Shell(QObject):
    """It lasts as long as its window, and so does whatever has it for a parent. `core` lasts longer."""

    closing = Signal()
    """The window is about to go, because the program ends or another takes its place."""
    settings_closed = Signal()
    went_to_tray = Signal()
    """The window has been hidden while its chats go on."""
    notice_posted = Signal(QWidget)
    """A feature has a card for the foot of the sidebar."""
    branch_changed = Signal(str)
    """A feature says which branch the header names."""

    def __init__(self, window: QWidget, context: Context, core: Core, pages: ChatPages, places: Places) -> None:
        super().__init__(window)
        self.window = window
        self.context = context
        self.core = core
        self.pages = pages
        self.side_pane = places.side_pane
        self.commands = Commands(self._inner_commands)
        self.settings_pages: list[SettingsPage] = []
        self.lasting_work: list[LastingWork] = []
        self._under_chat = places.under_chat
        self._split = places.split
        self._cover = places.cover
        self._beside_title = places.beside_title
        self._header_buttons = places.header_buttons
        self._scopes: list[Callable[[], Commands | None]] = [pages.page_commands]
        self._top_scopes: list[Callable[[], Commands | None]] = []
        self._connections: list[signals.Undo] = []
        self._closed = False

    def add_panel(self, panel: QWidget) -> Split:
        """Put a panel to the left of the chat, and return what shows and hides it."""
        self._split.fill(panel)
        return self._split

    def show_page(self, page: QWidget) -> None:
        """Show a feature's own page in place of the chat. The header takes its accessible name."""
        self._split.retreat()
        self.pages.show_chat(None, instead=page)

    def cover(self, page: QWidget | None) -> None:
        """Fill the whole window with a page. None brings back what it covered, as it was."""
        self._cover(page)

    def add_under_chat(self, pane: QWidget) -> None:
        self._under_chat.addWidget(pane)

    def add_beside_title(self, widget: QWidget) -> None:
        self._beside_title.addWidget(widget)

    def add_header_button(self, button: QWidget) -> None:
        self._header_buttons.addWidget(button)

    def add_command_scope(self, scope: Callable[[], Commands | None], *, on_top: bool = False) -> signals.Undo:
        """While `scope` gives commands, they serve in place of the chat's. One on top also beats those added later."""
        scopes = self._top_scopes if on_top else self._scopes
        scopes.insert(0, scope)
        return lambda: scopes.remove(scope)

    def add_settings_page(
        self, title: str, fill: FillPage, icon: str = "settings", *, is_per_machine: bool = False
    ) -> None:
        """Add a section, or add to the one with this title. `fill` is called each time that the settings open."""
        self.settings_pages.append(SettingsPage(title, fill, icon, is_per_machine))

    def follow(self, signal: signals.Signal[Arguments], listener: Callable[Arguments, object]) -> None:
        """Listen to the core until this window goes."""
        self._connections.append(signal.connect(listener))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.closing.emit()
            for disconnect in self._connections:
                disconnect()

    def _inner_commands(self) -> Commands | None:
        return next(filter(None, (scope() for scope in (*self._top_scopes, *self._scopes))), None)
