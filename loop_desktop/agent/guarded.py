"""What git, an editor or an agent would later run by itself, outside any sandbox. Changing it needs an approval."""

import contextlib
import os
import re
import stat
import subprocess
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from loop_desktop.agent.permissions import inside
from loop_desktop.agent.private import PrivatePlaces
from loop_desktop.agent.sandbox import Confinement
from loop_desktop.host.folders import data_folder
from loop_desktop.host.lookup import find_program
from loop_desktop.host.processes import child_environment

_HOOKS = ".git .gitconfig .githooks/ .husky/ .pre-commit-config.yaml"
_LEFTHOOK = "lefthook.yml .lefthook.yml lefthook.yaml .lefthook.yaml lefthook-local.yml .lefthook-local.yml"
_SHELLS = ".envrc .profile .bashrc .bash_profile .zshrc .zshenv .zprofile"
_EDITORS = ".vscode/ .idea/ .zed/ .devcontainer/ .exrc .nvim.lua .dir-locals.el"
_AGENTS = ".mcp.json .agents/ .claude/ .codex/ .cursor/ .gemini/ .opencode/ .pi/ .qwen/ opencode.json opencode.jsonc"
_LISTED = f"{_HOOKS} {_LEFTHOOK} {_SHELLS} {_EDITORS} {_AGENTS}".split()
NAMES = frozenset(name.rstrip("/") for name in _LISTED)
_FOLDERS = [name for name in _LISTED if name.endswith("/")]
"""An empty folder in such a place misleads no program, as an empty `.git` or `.bash_profile` would."""
_IN_GITHUB = frozenset({"mcp.json", "hooks"})
"""Copilot CLI's."""
_PACKAGES = frozenset({"node_modules", "site-packages"})
"""Installed packages often ship their authors' editor settings, which nothing runs."""
_BARE = frozenset({"HEAD", "objects", "refs"})
_SETTLED_NS = 2_000_000_000
"""A folder that changed more lately could change again within the same tick of its file system's clock."""
_INCLUDE = re.compile(r"include(if\..*)?\.path")


class _Listing(NamedTuple):
    changed: int
    folders: list[str]
    guarded: list[str]
    pipes: list[str]
    is_bare_repository: bool


class Guarded:
    """Finds them in one project. A folder is read again only once it has changed. All of this waits for the disk."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._listings: dict[str, _Listing] = {}
        self._stock: set[tuple[Path, str]] = set()
        self._links: dict[Path, str] = {}
        self._pipes: set[str] = set()

    def confinement(self, private: PrivatePlaces) -> Confinement:
        """Return the rights of a command under `workspace-write`, and remember which guarded paths exist before it."""
        found = self._find()
        self._stock = _existing(found)
        self._links = {path: os.readlink(path) for path in found if os.path.islink(path)}  # noqa: PTH114, PTH115
        targets = {Path(os.path.realpath(path)) for path in found}
        guarded = [path for path in targets if inside(path, self._project)]
        missing = [self._project / name for name in _FOLDERS if not os.path.lexists(self._project / name)]
        return Confinement(private, [self._project], guarded, missing, [*map(Path, self._pipes)])

    def created(self, handled: Collection[Path]) -> list[Path]:
        """Return those in the project that have appeared since, or lead elsewhere.

        Those with a guarded name come alone, since what they name or link to is guarded only through them.
        """
        named = self._new_among(self._walk(reopening=True), handled)
        return named or self._new_among(self._find(), handled)

    def former_link(self, path: Path) -> str:
        """Return where a link led that has been replaced since, or else an empty string."""
        former = self._links.get(path, "")
        if path.is_symlink() and os.readlink(path) == former:  # noqa: PTH115
            return ""
        return former

    def _new_among(self, paths: Iterable[Path], handled: Collection[Path]) -> list[Path]:
        changed = {Path(os.path.normpath(path)) for path, _ in _existing(paths) - self._stock}
        # Without its HEAD a folder is no repository, and the rest of it may be the user's.
        new = {path / "HEAD" if _is_bare_repository(path) else path for path in changed}.difference(handled)
        return sorted(path for path in new if new.isdisjoint(path.parents) and self._project in path.parents)

    def covers(self, path: Path) -> bool:
        """Tell whether a resolved path is guarded, or would be once it exists."""
        if path.is_relative_to(self._project):
            parts = path.relative_to(self._project).parts
            if any(_is_guarded(name, parts[:depth]) for depth, name in enumerate(parts)):
                return True
            if any(_completes_repository(self._project.joinpath(*parts[: n + 1])) for n in range(len(parts))):
                return True
        return any(inside(path, guarded) for guarded in self._find() if guarded not in self._project.parents)

    def _find(self) -> set[Path]:
        """Return them all, with what their links lead to. Some that git's configuration names may not exist."""
        found = set(self._walk())
        enclosing = [folder / ".git" for folder in self._project.parents if os.path.lexists(folder / ".git")]
        for entry in [path for path in found if path.name.casefold() == ".git"] + enclosing[:1]:
            found.update(_of_repository(entry))
        targets = {target for path in found for target in _link_targets(path)}
        return found | targets | {Path(os.path.realpath(path)) for path in found}

    def _walk(self, *, reopening: bool = False) -> Iterator[Path]:
        """A folder that cannot be listed is guarded whole. `reopening` opens one that a command has just closed."""
        storage = os.path.realpath(data_folder())
        waiting = [str(self._project)]
        self._pipes = set()
        while waiting:
            folder = waiting.pop()
            try:
                is_closed = reopening and not os.access(folder, os.R_OK | os.X_OK)
                if is_closed and (Path(folder), folder) not in self._stock:
                    Path(folder).chmod(Path(folder).stat().st_mode | stat.S_IRWXU)
                listing = self._list(folder)
            except PermissionError:
                yield Path(folder)
                continue
            except OSError:
                continue
            self._pipes.update(listing.pipes)
            if listing.is_bare_repository:
                yield Path(folder)
            else:
                yield from map(Path, listing.guarded)
                waiting += (each for each in listing.folders if each != storage)

    def _list(self, folder: str) -> _Listing:
        changed = os.stat(folder).st_ctime_ns  # noqa: PTH116
        known = self._listings.get(folder)
        # On Windows that time is the folder's creation.
        if known and known.changed == changed and os.name != "nt":
            return known
        if not os.access(folder, os.X_OK):
            raise PermissionError
        above = Path(folder).relative_to(self._project).parts
        with os.scandir(folder) as scan:
            entries = list(scan)
        guarded = [entry.path for entry in entries if _is_guarded(entry.name, above)]
        folders = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False) and entry.path not in guarded]
        pipes = [entry.path for entry in entries if _is_pipe(entry)]
        is_bare = bool(above) and _BARE.issubset(entry.name for entry in entries)
        listing = _Listing(changed, folders, guarded, pipes, is_bare)
        if time.time_ns() - changed > _SETTLED_NS:
            self._listings[folder] = listing
        return listing


def _existing(paths: Iterable[Path]) -> set[tuple[Path, str]]:
    """Return each with what it leads to, since no mount can keep a link from being replaced."""
    return {(path, os.path.realpath(path)) for path in paths if os.path.lexists(path) and not _is_empty_folder(path)}


def _is_empty_folder(path: Path) -> bool:
    with contextlib.suppress(OSError):
        return not path.is_symlink() and not any(path.iterdir())
    return False


def _is_pipe(entry: os.DirEntry[str]) -> bool:
    return not (entry.is_symlink() or entry.is_file() or entry.is_dir()) and Path(entry).is_fifo()


def _is_bare_repository(path: Path) -> bool:
    return not _is_guarded(path.name, ()) and not path.is_symlink() and all(os.path.lexists(path / n) for n in _BARE)


def _is_guarded(name: str, above: tuple[str, ...]) -> bool:
    # Some file systems ignore case, and Windows ignores a name's last dots and spaces.
    name = name.casefold().rstrip(". ")
    is_listed = name in NAMES or (name in _IN_GITHUB and bool(above) and above[-1].casefold() == ".github")
    return is_listed and (name == ".git" or _PACKAGES.isdisjoint(above))


def _completes_repository(path: Path) -> bool:
    """Git takes any folder with these three for a repository, and obeys the `config` beside them."""
    return path.name in _BARE and all(os.path.lexists(path.with_name(name)) for name in _BARE - {path.name})


def _of_repository(entry: Path) -> Iterator[Path]:
    """Yield the git folders that a `.git` stands for, its hooks, and each file of its configuration."""
    own = _named_in(entry, "gitdir:") or entry
    common = _named_in(own / "commondir", "") or own
    yield from (own, common, common / "hooks")
    for origin, key, value in _configuration(own):
        yield origin
        if key == "core.hookspath" and value:
            yield _joined(entry.parent, value)
        elif _INCLUDE.fullmatch(key) and value:
            yield _joined(origin.parent, value)


def _named_in(file: Path, prefix: str) -> Path | None:
    with contextlib.suppress(OSError, ValueError):
        if file.is_file():
            return Path(os.path.realpath(file.parent / os.fsdecode(file.read_bytes()).removeprefix(prefix).strip()))
    return None


def _joined(folder: Path, value: str) -> Path:
    return folder / os.path.expanduser(value)  # noqa: PTH111


def _configuration(git_folder: Path) -> Iterator[tuple[Path, str, str]]:
    """Listing it runs nothing that it names."""
    git = find_program("git")
    if git is None:
        return
    command = [git, f"--git-dir={git_folder}", "config", "--list", "--show-origin", "-z"]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            env=child_environment(),
        )
    except (OSError, subprocess.TimeoutExpired):
        return
    fields = os.fsdecode(done.stdout).split("\0")
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        key, _, value = setting.partition("\n")
        yield git_folder / origin.removeprefix("file:"), key, value


def _link_targets(path: Path) -> list[Path]:
    """A hook is often a link to a script among the project's own files."""
    with contextlib.suppress(OSError):
        return [Path(os.path.realpath(child)) for child in path.iterdir() if child.is_symlink()]
    return []
