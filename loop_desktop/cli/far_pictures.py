"""Exporting another machine's chat as a PDF or a picture, which takes this computer's Qt."""

from collections.abc import Sequence
from pathlib import Path

from loop_desktop.cli.hosts import TerminalPrompter
from loop_desktop.core.client.core import Core
from loop_desktop.core.client.files import linked_files
from loop_desktop.core.requests import machines
from loop_desktop.export.in_background import export_to
from loop_desktop.host.errors import UserError
from loop_desktop.host.settings import SettingsStore
from loop_desktop.remote.saved import machine_named


async def export_from(host: str, name: str, output: Path, options: Sequence[str]) -> int:
    """Return how many secrets were masked."""
    core = Core(SettingsStore(), lambda *_: lambda: None, is_window=False)
    try:
        far = await core.machines.add(machine_named(host), TerminalPrompter())
        chat = await far.open(await far.link.unless_dropped(machines.chat_named(far, name)))
        await far.link.unless_dropped(chat.load_all())
        files = linked_files(chat, chat.conversation)
        return await far.link.unless_dropped(export_to(output, chat.conversation, options, chat.title, files))
    except UserError as error:
        raise UserError(f"{host}: {error}") from error
    finally:
        await core.close()
