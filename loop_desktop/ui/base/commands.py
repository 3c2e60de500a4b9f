"""What each command does. Whoever owns the behaviour registers it, in the scope where it applies."""

from collections.abc import Callable
from typing import NamedTuple

from loop_desktop.host.signals import Signal
from loop_desktop.timeline.calls import RowAction
from loop_desktop.ui.base.command_table import COMMANDS, ROW_COMMANDS


class _Handler(NamedTuple):
    run: Callable[[], object]
    enabled: Callable[[], object]
    checked: Callable[[], bool] | None


class Commands:
    """One scope: the window has one, and so has each timeline. A name that is not in the table raises `KeyError`."""

    def __init__(self, inner: Callable[[], "Commands | None"] = lambda: None) -> None:
        """`inner` gives the scope that is on show within this one, which serves what is not enabled here."""
        self.running: Signal[[str]] = Signal()
        """The command of this name is about to run."""
        self._inner = inner
        self._handlers: dict[str, _Handler] = {}
        self._for_rows: dict[str, Callable[[RowAction], object] | None] = dict.fromkeys(ROW_COMMANDS)

    def __contains__(self, name: str) -> bool:
        return self._find(name) is not None

    def register(
        self,
        name: str,
        run: Callable[[], object],
        *,
        enabled: Callable[[], object] = lambda: True,
        checked: Callable[[], bool] | None = None,
    ) -> None:
        """A later registration takes the place of an earlier one."""
        self._handlers[COMMANDS[name].name] = _Handler(run, enabled, checked)

    def register_for_rows(self, name: str, run: Callable[[RowAction], object]) -> None:
        """Say what a command does when a row's button runs it."""
        if name not in ROW_COMMANDS:
            raise KeyError(name)
        self._for_rows[name] = run

    def run_for_row(self, action: RowAction) -> None:
        if run := self._for_rows[action.command]:
            run(action)

    def fall_back_to(self, other: "Commands") -> None:
        """Have another scope serve what is not registered here."""
        self._inner = lambda: other

    def wrap(self, name: str, around: Callable[[Callable[[], object]], object]) -> None:
        """Have `around` run in a command's place. It is given what the command did until now."""
        handler = self._handlers[name]
        self._handlers[name] = handler._replace(run=lambda: around(handler.run))

    def is_enabled(self, name: str) -> bool:
        handler = self._find(name)
        return bool(handler and handler.enabled())

    def is_checked(self, name: str) -> bool | None:
        """Return None for a command that is no switch."""
        handler = self._find(name)
        return handler.checked() if handler and handler.checked else None

    def run(self, name: str) -> None:
        """A command that is not enabled does nothing."""
        handler = self._find(name)
        if handler and handler.enabled():
            self.running.emit(name)
            handler.run()

    def _find(self, name: str) -> _Handler | None:
        if name not in COMMANDS:
            raise KeyError(name)
        own = self._handlers.get(name)
        if own and own.enabled():
            return own
        inner = self._inner()
        return (inner._find(name) if inner else None) or own
