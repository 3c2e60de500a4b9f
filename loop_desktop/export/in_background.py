"""Exporting an open chat through the `export` subcommand, so that the window does not wait for it."""

import asyncio
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.backends.acp import journal
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.records import records_of
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.files.copies import FOLDER_VARIABLE, copy_pictures
from loop_desktop.files.source import FileSource
from loop_desktop.host.catalogue import language_environment
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.processes import child_environment, own_command, spawn


async def export_to(
    output: Path, conversation: Conversation, options: Sequence[str], title: str = "", files: FileSource | None = None
) -> int:
    """Write the conversation as it is now, which may not be in any file. Return how many secrets were masked.

    With `files`, its pictures come from there and from nowhere else.
    """
    info = conversation.info
    header = journal.JournalHeader("loop-desktop-journal", journal.VERSION, "", (), info.agent, info.project)
    events = [*journal.snapshot(conversation), *conversation.turn_changes.values(), *conversation.milestones.values()]
    events += [*conversation.turn_requests.values(), replace(info, title=title or info.title)]
    try:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / "chat.jsonl"
            await asyncio.to_thread(_write, copy, header, events)
            command = own_command("export", str(copy), "--output", str(output.absolute()), *options)
            env = child_environment() | language_environment()
            if files:
                env[FOLDER_VARIABLE] = folder
                await copy_pictures(conversation, files, Path(folder))
            async with await spawn(command, env=env, stderr=subprocess.PIPE) as child:
                _, complaint = await child.process.communicate()
    except OSError as error:
        raise UserError(tr("The chat could not be exported: {reason}.", reason=reason(error))) from error
    if child.process.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("loop-desktop: ")
        raise UserError(cause or tr("The export ended unexpectedly."))
    told = re.search(rb"(?m)^loop-desktop: \D*(\d+).*--keep-secrets", complaint)
    if told:
        return int(told[1])
    return 0


def _write(path: Path, header: journal.JournalHeader, events: Sequence[Event]) -> None:
    with path.open("wb") as file:
        file.write(journal.encode(header))
        for event in events:
            file.writelines(map(journal.encode, records_of(event)))
