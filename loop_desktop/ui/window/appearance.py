"""Applies the theme to the whole application, and holds the commands that change it."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication

from loop_desktop.host.settings import LARGEST_TEXT, SMALLEST_TEXT, USUAL_TEXT
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.theme import Theme, font

_SCHEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


class Appearance(QObject):
    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._applied: Theme | None = None
        self._scheme = "system"
        context.changed.connect(self._apply)
        self._apply()

    def register(self, commands: Commands) -> None:
        for scheme in _SCHEMES:
            choose = partial(self._context.change, appearance=scheme)
            commands.register(f"{scheme}_theme", choose, checked=partial(self._is_chosen, scheme))
        commands.register("larger_text", lambda: self._resize_text(1))
        commands.register("smaller_text", lambda: self._resize_text(-1))
        commands.register("usual_text", lambda: self._context.change(text_size=USUAL_TEXT))

    def _is_chosen(self, scheme: str) -> bool:
        return self._context.settings.current.appearance == scheme

    def _resize_text(self, step: int) -> None:
        size = self._context.settings.current.text_size + step
        self._context.change(text_size=min(max(SMALLEST_TEXT, size), LARGEST_TEXT))

    def _apply(self) -> None:
        application = QApplication.instance()
        scheme = self._context.settings.current.appearance
        assert isinstance(application, QApplication)
        if scheme != self._scheme:
            # This reaches what the system draws: the title bar and native dialogs.
            self._scheme = scheme
            application.styleHints().setColorScheme(_SCHEMES[scheme])
        theme = self._context.theme
        if self._applied is None or theme.dark != self._applied.dark:
            application.setFont(font(13))
            application.setPalette(theme.palette())
            application.setStyleSheet(theme.style_sheet())
        self._applied = theme
