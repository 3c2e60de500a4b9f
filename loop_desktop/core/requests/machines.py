"""What only a window on another computer asks: the settings, the folders, and taking our program off the machine."""

import asyncio
import os
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.state import FileAddress
from loop_desktop.core.table import command, query
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.keys import checked_key
from loop_desktop.host.language import plural, tr
from loop_desktop.host.lent import LENT, Secrets
from loop_desktop.host.model_profiles import Profile
from loop_desktop.host.settings import Settings

MOST_NAMES = 5000


class FolderListing(NamedTuple):
    path: str
    folders: list[str]
    files: list[str]


@query
async def settings(session: ClientSession) -> Settings:
    return session.services.settings.current


@command
async def change_settings(session: ClientSession, wanted: Settings, names: tuple[str, ...]) -> None:
    """Only the settings with these names are changed."""
    store = session.services.settings
    store.change(**{name: getattr(wanted, name) for name in names})
    await asyncio.to_thread(store.save)
    if store.problem:
        raise UserError(store.problem)
    if "keep_chats" in names:
        session.services.library.refresh()


@query
async def borrow(session: ClientSession, models: tuple[Profile, ...], secrets: Secrets | None) -> None:
    """Without `secrets`, what another of the user's computers has lent stays."""
    LENT.models = models
    if secrets is not None:
        LENT.secrets = secrets
        for server, key in secrets.keys.items():
            checked_key(key, server)


@query
def folder_listing(session: ClientSession, folder: str) -> FolderListing:
    path = _whole(folder)
    try:
        with os.scandir(path) as scanned:
            entries = sorted(scanned, key=lambda entry: (entry.name.startswith("."), entry.name.casefold()))
    except (OSError, ValueError) as error:
        cause = reason(error) if isinstance(error, OSError) else error
        raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=cause)) from error
    folders = {entry.name: None for entry in entries if os.path.isdir(entry)}  # noqa: PTH112 (pathlib may raise)
    files = [entry.name for entry in entries if entry.name not in folders]
    return FolderListing(path, list(folders)[:MOST_NAMES], files[:MOST_NAMES])


@query
def chat_named(session: ClientSession, name: str) -> FileAddress:
    """Return the chat for a path, or for an id that `list` prints."""
    if os.path.lexists(_whole(name)) or "/" in name:
        return FileAddress(_whole(name))
    library = session.services.library
    library.update()
    entry = library.find(name)
    return FileAddress(entry.file, entry.session)


@query
def completed_launch(session: ClientSession, request: LaunchRequest) -> tuple[LaunchRequest, bool]:
    """Work out the path and the agent of a command line for this machine. Also tell whether the path is a folder."""
    from loop_desktop.chats.agents import choice_named

    path = _whole(request.path)
    exists = os.path.isdir(path)  # noqa: PTH112
    agent = choice_named(request.agent_name) if request.agent_name else request.agent
    if agent and not exists:
        raise UserError(tr("{path} is not a folder. A new chat needs a project folder.", path=path))
    return replace(request, path=os.path.realpath(path) if agent else path, agent=agent), exists


@command
async def uninstall(session: ClientSession, deletes_chats: bool) -> None:
    """Take our program off this machine, and end the core. Worktrees always stay, since they may hold work."""
    from loop_desktop.chats.uninstalling import uninstall

    if busy := len(session.machine.busy_chats):
        one = "{n} chat is still working there. Stop it first."
        raise UserError(plural(busy, one, "{n} chats are still working there. Stop them first."))
    try:
        await uninstall(session.services, deletes_chats=deletes_chats)
    finally:
        session.machine.is_ending = True


def _whole(path: str) -> str:
    return os.path.normpath(Path.home() / os.path.expanduser(path))  # noqa: PTH111 (pathlib raises for ~nobody)
