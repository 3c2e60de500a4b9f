"""The shells under the chats, and each project's saved commands."""

import asyncio
from pathlib import Path

from msgspec import Struct

from loop_desktop.backends.interface import required
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import CLIENTS_LAUNCHERS, Launchers, launcher_for
from loop_desktop.host.programs import user_environment
from loop_desktop.terminal.screen import Palette, Size, has_emulator
from loop_desktop.terminal.stream import TerminalList, TerminalUpdate
from loop_desktop.terminal.terminals import shell_in
from loop_desktop.workspace.saved_commands import TEST, SavedCommand, save_commands, saved_commands
from loop_desktop.workspace.suggested_commands import DEV_SERVER, suggested_commands
from loop_desktop.workspace.workspace import Workspace

__all__ = ["DEV_SERVER", "TEST", "SavedCommand"]


class ProjectCommands(Struct, frozen=True):
    saved: list[SavedCommand] = []
    suggested: list[SavedCommand] = []
    """From the project's own scripts, without those that are saved."""


@query
def is_available(session: ClientSession) -> bool:
    return has_emulator()


@query
async def listing(session: ClientSession, revision: str, is_far: bool) -> TerminalList:
    session.machine.has_far_window |= is_far
    return await session.machine.terminals.list_after(revision)


@command
async def open_in(
    session: ClientSession, folder: str, saved: SavedCommand | None, launchers: Launchers | None, size: Size
) -> str:
    """Start a shell, or a saved command, and return the terminal's id."""
    if launchers:
        launchers.remember_keys()
        CLIENTS_LAUNCHERS.set(launchers)
    env = await user_environment(await asyncio.to_thread(launcher_for, folder))
    if saved is None:
        return await session.machine.terminals.open_shell(folder, env, size)
    words = [shell_in(env), "-c", saved.line]
    return await session.machine.terminals.open_command(folder, saved.name, words, env, size)


@command
async def sign_in(follower: Follower, method: str) -> str:
    """Run an agent's own sign-in, and return its terminal's id, or nothing where there can be no terminal."""
    if not has_emulator():
        return ""
    backend = follower.chat.backend
    words, env = await required(backend.driving).sign_in_command(method)
    return await follower.machine.terminals.open_command(backend.workspace.folder, tr("Sign in"), words, env, Size())


@command
async def close(session: ClientSession, terminal: str) -> None:
    session.machine.terminals.close(terminal)


@query
async def update_after(session: ClientSession, terminal: str, position: int) -> TerminalUpdate:
    return await session.machine.terminals.session(terminal).update_after(position)


@command
async def type_keys(session: ClientSession, terminal: str, keys: bytes) -> None:
    session.machine.terminals.session(terminal).type(keys)


@command
async def fit(session: ClientSession, terminal: str, size: Size, palette: Palette) -> None:
    session.machine.terminals.session(terminal).fit(size, palette)


@command
async def offer(session: ClientSession, terminal: str, text: str) -> bool:
    """Put a text on an idle prompt without running it, and return whether that was possible."""
    return session.machine.terminals.session(terminal).offer(text)


@query
async def excerpt(session: ClientSession, terminal: str, selection: str) -> tuple[str, int]:
    """Return the selection, else the last command with its output, and how many secrets were masked in it."""
    from loop_desktop.conversation.masking import Masker

    source = session.machine.terminals.session(terminal)
    masker = Masker(source.variables)
    text = await asyncio.to_thread(masker.text, selection or source.last_command())
    return text, len(masker.masked)


@query
def locate(session: ClientSession, terminal: str, name: str) -> Path:
    """Return the file that a name in the output stands for: in the shell's present folder, else in its first."""
    source = session.machine.terminals.session(terminal)
    folder = source.present_folder()
    if not Path(folder, name).exists():
        folder = source.facts.folder
    return Workspace(folder).file(name)


@query
def project_commands(session: ClientSession, project: str, folder: str) -> ProjectCommands:
    saved = saved_commands(project)
    taken = {word for each in saved for word in (each.name, each.line)}
    return ProjectCommands(saved, [each for each in suggested_commands(folder) if not taken & {each.name, each.line}])


@command
def set_project_commands(session: ClientSession, project: str, saved: list[SavedCommand]) -> None:
    save_commands(project, saved)
