"""The user's programs and their environment, although a desktop launcher gives us less than their shell has."""

import os
import re
from pathlib import Path

from loop_desktop.host.login_shell import login_variables
from loop_desktop.host.lookup import find_program, path_folders
from loop_desktop.host.processes import child_environment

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


def search_path(login_path: str = "") -> str:
    """Return our PATH, then the login shell's, then the folders that installers usually add."""
    home = Path.home()
    nodes = sorted(home.glob(".nvm/versions/node/*/bin"), key=_version, reverse=True)
    usual = [*(home / name for name in _IN_HOME), *nodes, *map(Path, _SYSTEM)]
    present = [str(folder) for folder in usual if folder.is_dir()]
    return os.pathsep.join(dict.fromkeys([*path_folders(), *path_folders(login_path), *present]))


async def user_environment(*, ask_shell: bool = False) -> dict[str, str]:
    """Return the environment for a program of the user's. A terminal has given us the shell's already."""
    from_desktop = not any(map(os.isatty, (0, 1, 2)))
    login = await login_variables() if from_desktop or ask_shell else {}
    return login | child_environment() | {"PATH": search_path(login.get("PATH", ""))}


async def locate(program: str) -> tuple[str, dict[str, str]] | None:
    """Return a program's file, and the environment to run it in: a script needs its interpreter found too."""
    for ask_shell in (False, True):
        env = await user_environment(ask_shell=ask_shell)
        if found := find_program(program, env["PATH"]):
            return found, env
    return None


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder.parent.name)]
