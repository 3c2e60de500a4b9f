"""The user's programs and their environment, although a desktop launcher gives us less than their shell has."""

import os
import re
from pathlib import Path

from loop_desktop.host.launcher import Launcher, launcher_for
from loop_desktop.host.lookup import find_program, path_folders

_IN_HOME = (
    ".local/bin",
    ".opencode/bin",
    ".npm-global/bin",
    ".bun/bin",
    ".volta/bin",
    ".cargo/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".local/share/pnpm",
    ".local/share/fnm/aliases/default/bin",
    "Library/pnpm",
    "AppData/Roaming/npm",
    "scoop/shims",
)
_SYSTEM = ("/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/snap/bin")
_SYSTEMS_OWN = re.compile(r"(/usr(/local)?)?/(s?bin|games)/?|/snap/bin|/(System|Library/Apple|var/run|var/lib)/.*")
_asks_login_shell = False


def search_path(login_path: str = "", inherited_path: str | None = None) -> str:
    """Return the inherited PATH, the login shell's and the folders that installers usually add, as one.

    The login shell's goes before the system's folders, which would hide Homebrew, pyenv and nvm.
    """
    home = Path.home()
    nodes = sorted(home.glob(".nvm/versions/node/*/bin"), key=_version, reverse=True)
    usual = [*(home / name for name in _IN_HOME), *nodes, *map(Path, _SYSTEM)]
    present = [str(folder) for folder in usual if folder.is_dir()]
    inherited = path_folders(inherited_path)
    first = inherited
    if login_path:
        first = [folder for folder in inherited if not _SYSTEMS_OWN.fullmatch(folder)]
    return os.pathsep.join(dict.fromkeys([*first, *path_folders(login_path), *inherited, *present]))


def environment_of(launcher: Launcher, *, ask_shell: bool = False) -> dict[str, str]:
    """Return the environment for a program of the user's. This may wait for the login shell."""
    login = {}
    if ask_shell or not launcher.is_terminal:
        from loop_desktop.host.login_shell import login_variables

        login = login_variables(launcher.variables)
    path = search_path(login.get("PATH", ""), launcher.variables.get("PATH", ""))
    return login | launcher.variables | {"PATH": path}


def ask_login_shell_for_git() -> None:
    """Have git get the login shell's variables too. A subcommand needs none: a shell has started it."""
    global _asks_login_shell
    _asks_login_shell = True


def git_environment(folder: Path | str) -> dict[str, str]:
    """Return the environment in which git finds the user's filters and tools. This may wait for the login shell."""
    launcher = launcher_for(folder)
    if _asks_login_shell:
        return environment_of(launcher)
    return launcher.variables


async def user_environment(launcher: Launcher | None = None, *, ask_shell: bool = False) -> dict[str, str]:
    """Return the environment for a program of the user's, by default as this process was launched."""
    # A prompt in the user's terminal waits while this module loads.
    import asyncio

    return await asyncio.to_thread(environment_of, launcher or launcher_for(), ask_shell=ask_shell)


async def locate(program: str, launcher: Launcher | None = None) -> tuple[str, dict[str, str]] | None:
    """Return a program's file, and the environment to run it in: a script needs its interpreter found too."""
    for ask_shell in (False, True):
        env = await user_environment(launcher, ask_shell=ask_shell)
        if found := find_program(program, env["PATH"]):
            return found, env
    return None


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder.parent.name)]
