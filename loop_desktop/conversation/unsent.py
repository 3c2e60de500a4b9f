"""What the user has written but not sent, kept across restarts."""

import asyncio
import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path

import msgspec

from loop_desktop.conversation.state import Prompt
from loop_desktop.conversation.stored import loaded
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import DamagedFile, NewerFile, read_stored, set_aside

VERSION = 1
DELAY_SECONDS = 0.3


class Unsent(msgspec.Struct, frozen=True):
    """The window keeps its draft in one file. The core keeps its queue in another, with any prompt that came back."""

    draft: Prompt = Prompt()
    queue: tuple[Prompt, ...] = ()
    is_being_sent: bool = False
    """The draft was on its way to the core, which may have taken it."""


def drafts_folder() -> Path:
    return data_folder() / "drafts"


def queues_folder() -> Path:
    return data_folder() / "queues"


class UnsentFile:
    """One chat's draft, or its queue. Trouble never raises: it is put into words in `problem`."""

    def __init__(self, folder: Path, chat_id: str, on_problem: Callable[[], None] = lambda: None) -> None:
        plain = re.fullmatch(r"[0-9a-z-]{1,64}", chat_id)
        if plain:
            name = chat_id
        else:
            name = hashlib.sha256(chat_id.encode(errors="replace")).hexdigest()
        self.id = chat_id
        self.path = folder / f"{name}.json"
        self.problem = ""
        self._on_problem = on_problem
        self._saved = self._wanted = Unsent()
        self._may_write = True
        self._writing: asyncio.Task[None] | None = None
        self._hurry = asyncio.Event()

    @property
    def is_unsaved(self) -> bool:
        """Something that the user wrote is not on the disk."""
        return self._wanted not in (self._saved, Unsent())

    def load(self) -> Unsent:
        try:
            self._saved = read_stored(self.path, VERSION, Unsent) or Unsent()
            self._wanted = self._saved
        except NewerFile:
            self._may_write = False
            self.problem = tr("This chat's draft comes from a newer Loop Desktop. A new one will not be saved.")
        except DamagedFile:
            aside = set_aside(self.path)
            self._may_write = aside != self.path
            self.problem = tr("The saved draft is damaged. It was kept as {path}.", path=aside)
        except UserError as error:
            self._may_write = False
            self.problem = str(error)
        return self._saved

    def save(self, unsent: Unsent, *, soon: bool = False) -> None:
        self._wanted = unsent
        if soon:
            self._hurry.set()
        if self._may_write and unsent != self._saved and (self._writing is None or self._writing.done()):
            self._writing = asyncio.ensure_future(self._write_changes())

    async def flush(self) -> None:
        self.save(self._wanted, soon=True)
        if self._writing:
            await self._writing

    async def _write_changes(self) -> None:
        while self._wanted != self._saved:
            timer = asyncio.get_running_loop().call_later(DELAY_SECONDS, self._hurry.set)
            await self._hurry.wait()
            timer.cancel()
            self._hurry.clear()
            unsent = self._wanted
            before = self.problem
            try:
                await asyncio.to_thread(self._write, unsent)
                self._saved = unsent
                self.problem = ""
            except OSError as error:
                self.problem = tr("The draft could not be saved: {reason}.", reason=reason(error))
            if self.problem != before:
                self._on_problem()
            if self.problem:
                return

    def _write(self, unsent: Unsent) -> None:
        if unsent == Unsent():
            self.path.unlink(missing_ok=True)
        else:
            write_atomically(
                self.path, json.dumps({"version": VERSION} | msgspec.to_builtins(unsent, enc_hook=loaded)).encode()
            )
