"""Where our own files live."""

import contextlib
import os
import sys
from collections import Counter
from collections.abc import Collection
from functools import cache
from pathlib import Path

_NAME = "loop-desktop"


def data_folder() -> Path:
    """Return the folder for what must be kept. It may not exist yet."""
    if home := os.environ.get("LOOP_DESKTOP_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_data_path(_NAME, appauthor=False)


def make_data_folder() -> None:
    """Make the data folder, for this user alone. A failure is left for whatever writes there to report."""
    with contextlib.suppress(OSError):
        data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        # Earlier releases could leave it open to others. A folder that the user named may be so on purpose.
        if not os.environ.get("LOOP_DESKTOP_HOME"):
            data_folder().chmod(0o700)


def core_folder() -> Path:
    """Return the folder of the core's lock and socket."""
    return data_folder().absolute() / "core"


def make_core_folder() -> Path:
    make_data_folder()
    core_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return core_folder()


def hooks_folder() -> Path:
    """Return the folder that agents' hooks use."""
    return data_folder().absolute() / "hooks"


def hook_script() -> Path:
    """Return the script that every hook calls. It exists once hooks have been switched on."""
    return hooks_folder() / "run"


def kept_folder() -> Path:
    """Return the folder of our own copies of saved chats."""
    return Path(os.path.realpath(data_folder() / "kept"))


@cache
def bundled(name: str) -> Path:
    """Return `resources` or `i18n`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    if (package / name).is_dir():
        return package / name
    return package.parent / name


def folder_name(path: str) -> str:
    """Return the last part of a path, which may come from another system."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def folder_names(paths: Collection[str]) -> dict[str, str]:
    """Return each path's last part, followed by its parent's where another path ends alike."""
    counts = Counter(map(folder_name, paths))
    names = {}
    for path in paths:
        name = folder_name(path)
        if counts[name] > 1 and (parent := folder_name(path.rstrip("/\\").removesuffix(name))):
            name = f"{name} · {parent}"
        names[path] = name
    return names


def is_installed_here(folder: Path) -> bool:
    """Tell whether a folder is part of this program, and so no project of the user's."""
    frozen = [Path(sys.executable).parent] if getattr(sys, "frozen", False) else []
    return any(map(folder.is_relative_to, [bundled("resources"), *frozen]))
