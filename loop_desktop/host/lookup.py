"""Finding a program by its name, and never in the current folder, which may be an untrusted project."""

import errno
import os
import sys
from pathlib import Path


def path_folders(path: str | None = None) -> list[str]:
    """Return the folders of a PATH, by default ours, without those that depend on the current folder."""
    folders = os.get_exec_path(None if path is None else {"PATH": path})
    return [folder for folder in folders if Path(folder).is_absolute()]


def find_program(name: str, path: str | None = None) -> str | None:
    """Unlike this, `shutil.which` looks in the current folder first on Windows."""
    suffixes = [""]
    if sys.platform == "win32":
        runnable = list(filter(None, os.environ.get("PATHEXT", ".com;.exe;.bat;.cmd").lower().split(";")))
        suffixes = [""] if Path(name).suffix.lower() in runnable else runnable
    folders = path_folders(path) if Path(name).name == name else [""]
    files = (Path(folder, name + suffix) for folder in folders for suffix in suffixes)
    return next((str(file.absolute()) for file in files if os.access(file, os.X_OK) and file.is_file()), None)


def program_file(name: str, path: str | None = None) -> str:
    """Raise `FileNotFoundError` rather than leave the search to Windows."""
    if found := find_program(name, path):
        return found
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
