"""The user's preferences, kept in `settings.json`."""

import json
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from loop_desktop.host.atomic import write_atomically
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
    open_batches: bool = False
    remote_images: bool = False
    notifications: bool = True
    language: str = ""
    """A catalogue's name, such as `zh_CN`, or `en`. Empty follows the system."""
    agent_commands: tuple[str, ...] = ()
    loop_servers: tuple[str, ...] = ()
    keys: dict[str, tuple[str, ...]] = {}
    """By command, the keys that take the place of its usual ones."""
    checkpoints: bool = True
    checkpoint_days: Annotated[int, msgspec.Meta(ge=1)] = 30
    checkpoint_megabytes: Annotated[int, msgspec.Meta(ge=1)] = 5120
    keep_chats: bool = False
    keeping_was_offered: bool = False
    trusted_folders: tuple[str, ...] = ()
    """Repositories whose configuration may name programs for git to run."""
    text_size: Annotated[int, msgspec.Meta(ge=SMALLEST_TEXT, le=LARGEST_TEXT)] = USUAL_TEXT


class SettingsStore:
    """Holds the settings and saves each change. Trouble never raises: it is put into words in `problem`."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or data_folder() / "settings.json"
        self.current = Settings()
        self.problem = ""
        self.changed: Signal[[]] = Signal()
        self._stored: dict[str, Any] = {}
        self._may_write = True
        self._load()

    def change(self, **values: object) -> None:
        self.current = msgspec.structs.replace(self.current, **values)
        if self._may_write:
            self._save()
        self.changed.emit()

    def _load(self) -> None:
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["version"] > VERSION:
                self._may_write = False
                self.problem = tr("The settings come from a newer Loop Desktop. Changes made here will not be saved.")
            else:
                self.current = msgspec.convert(stored, Settings)
                self._stored = stored
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self._may_write = False
            self.problem = tr("The settings could not be read: {reason}.", reason=reason(error))
        except (ValueError, LookupError, TypeError, RecursionError):
            self._set_aside()

    def _set_aside(self) -> None:
        names = (self.path.with_suffix(f".damaged-{n}.json") for n in count(1))
        aside = next(name for name in names if not name.exists())
        try:
            self.path.rename(aside)
        except OSError:
            self._may_write = False
            aside = self.path
        self.problem = tr(
            "The settings file is damaged, so the defaults are in use. It was kept as {path}.", path=aside
        )

    def _save(self) -> None:
        # Keys that this release does not know belong to a later one, and are kept.
        stored = self._stored | msgspec.to_builtins(self.current) | {"version": VERSION}
        try:
            write_atomically(self.path, json.dumps(stored, indent=2).encode() + b"\n")
            self.problem = ""
        except OSError as error:
            self.problem = tr("The settings could not be saved: {reason}.", reason=reason(error))
