"""Taking our program off a machine that another computer set up."""

import asyncio
import shutil

from loop_desktop.chats.services import Services
from loop_desktop.hooks.events import AGENT_NAMES
from loop_desktop.hooks.switching import plan_switching
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.programs import user_environment
from loop_desktop.remote.installed import delete_all_versions


async def uninstall(services: Services, *, deletes_chats: bool) -> None:
    """The services are closed, whatever happens."""
    library = await asyncio.to_thread(lambda: services.library)
    # Loop Desktop is installed here in its own right, and its settings are not ours to delete.
    has_own_window = bool(library.marks.window.geometry)
    try:
        await services.chats.close_all()
        if not has_own_window:
            await asyncio.to_thread(_switch_hooks_off, await user_environment())
        if deletes_chats and has_own_window:
            await asyncio.to_thread(library.update)
            for entry in await asyncio.to_thread(library.entries):
                if entry.ours:
                    await services.saved_chats.delete(entry)
    finally:
        await services.close()
    try:
        if deletes_chats and not has_own_window:
            await asyncio.to_thread(_delete_data)
        await asyncio.to_thread(delete_all_versions)
    except OSError as error:
        words = tr("{path} could not be deleted: {reason}.", path=error.filename, reason=reason(error))
        raise UserError(words) from error


def _switch_hooks_off(environment: dict[str, str]) -> None:
    for agent in AGENT_NAMES:
        plan_switching(agent, environment, on=False).carry_out()


def _delete_data() -> None:
    for path in data_folder().iterdir():
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.name != "worktrees":
            shutil.rmtree(path)
