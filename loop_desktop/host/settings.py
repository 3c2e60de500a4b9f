"""The user's preferences, kept in `settings.json`."""

import threading
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.edited_json import EditedObject
from loop_desktop.host.errors import reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal

VERSION = 1
SMALLEST_TEXT = 10
USUAL_TEXT = 14
LARGEST_TEXT = 28


class Settings(msgspec.Struct, frozen=True):
    appearance: Literal["system", "light", "dark"] = "system"
    editor: str = ""
    """The command that Open in editor runs, with `{path}` and `{line}`. Empty means the first editor found."""
    motion: Literal["system", "full", "reduced"] = "system"
    show_thinking: bool = False
    follow_prompts: bool = False
    """Each prompt turns following on."""
    open_batches: bool = False
    side_by_side: bool = True
    """Diffs are shown so where there is room."""
    ignore_space: bool = False
    remote_images: bool = False
    notifications: bool = True
    when_closing: Literal["ask", "keep", "stop"] = "ask"
    """What becomes of running chats when the window is closed."""
    language: str = ""
    """A catalogue's name, such as `zh_CN`, or `en`. Empty follows the system."""
    agent_commands: tuple[str, ...] = ()
    agent_modes: dict[str, str] = {}
    """By agent, the mode that its new chats start in, if not the one that asks."""
    loop_servers: tuple[str, ...] = ()
    keys: dict[str, tuple[str, ...]] = {}
    """By command, the keys that take the place of its usual ones."""
    checkpoints: bool = True
    checkpoint_days: Annotated[int, msgspec.Meta(ge=1)] = 30
    checkpoint_megabytes: Annotated[int, msgspec.Meta(ge=1)] = 5120
    hooks_offered: tuple[str, ...] = ()
    """The agents whose hooks the user has switched or declined."""
    share_history: bool = False
    """The agents that we drive get `loop-desktop mcp`."""
    keep_chats: bool = False
    keeping_was_offered: bool = False
    trusted_folders: tuple[str, ...] = ()
    """Only read: each of these repositories moves to `trust.json` when it is next used."""
    text_size: Annotated[int, msgspec.Meta(ge=SMALLEST_TEXT, le=LARGEST_TEXT)] = USUAL_TEXT


class SettingsStore:
    """Holds the settings and saves their changes. Trouble never raises: it is put into words in `problem`."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_folder() / "settings.json"
        self.current = Settings()
        self.problem = ""
        self.changed: Signal[[]] = Signal()
        self._unsaved: dict[str, object] = {}
        self._saving = threading.Lock()
        self.reload()

    def reload(self) -> None:
        stored = self._read()
        if stored and not _is_newer(stored):
            self._take(stored.values)

    def change(self, **values: object) -> None:
        """Change settings in memory. `save` then writes them."""
        self.current = msgspec.structs.replace(self.current, **values)
        self._unsaved = self._unsaved | values
        self.changed.emit()

    def save(self) -> None:
        """Write what has been changed. Any thread may call this."""
        with self._saving:
            # The file is read again, since the user may have edited or mended it meanwhile.
            if self._unsaved and (stored := self._read()) and not self.problem:
                self._write(stored)

    def _read(self) -> EditedObject | None:
        """Read the file, and say in `problem` why it must not be written."""
        self.problem = ""
        try:
            stored = EditedObject.read(self.path)
        except OSError as error:
            self.problem = tr("The settings could not be read: {reason}.", reason=reason(error))
            return None
        if _is_newer(stored):
            self.problem = tr("The settings come from a newer Loop Desktop. Changes made here will not be saved.")
        elif stored.mistaken_line:
            self.problem = tr(
                "{path} has a mistake at line {line}. The other settings are in use, "
                "but changes will not be saved until you correct it.",
                path=self.path,
                line=stored.mistaken_line,
            )
        return stored

    def _take(self, values: dict[str, Any]) -> None:
        refused = [key for key, value in values.items() if not _fits(key, value)]
        usable = values | {key: _good_entries(key, values[key]) for key in refused}
        self.current = msgspec.convert({key: value for key, value in usable.items() if _fits(key, value)}, Settings)
        if refused and not self.problem:
            self.problem = tr(
                "In {path}, the value of {keys} cannot be used. The other settings are in use.",
                path=self.path,
                keys=", ".join(refused),
            )

    def _write(self, stored: EditedObject) -> None:
        unsaved = self._unsaved
        changes = unsaved
        if not stored.values:
            changes = msgspec.structs.asdict(self.current)
        try:
            write_atomically(self.path, stored.updated({**changes, "version": VERSION}))
            if self._unsaved is unsaved:
                self._unsaved = {}
        except OSError as error:
            self.problem = tr("The settings could not be saved: {reason}.", reason=reason(error))


def _is_newer(stored: EditedObject) -> bool:
    version = stored.values.get("version")
    return isinstance(version, int | float) and version > VERSION


def _fits(key: str, value: object) -> bool:
    """Tell whether a setting takes this value. A key that this release does not know belongs to a later one."""
    try:
        msgspec.convert({key: value}, Settings)
    except msgspec.ValidationError:
        return False
    return True


def _good_entries(key: str, value: object) -> object:
    if isinstance(value, dict):
        return {name: entry for name, entry in value.items() if _fits(key, {name: entry})}
    if isinstance(value, list):
        return [entry for entry in value if _fits(key, [entry])]
    return value
