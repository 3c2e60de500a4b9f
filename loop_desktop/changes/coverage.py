"""Which folders and files a snapshot covers."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from loop_desktop.changes.git import find_git
from loop_desktop.changes.repository import Repository
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr

MEBIBYTE = 1024 * 1024
LARGEST_FILE = 10 * MEBIBYTE
LARGEST_IGNORED_FILE = MEBIBYTE // 4
MOST_IGNORED_FILES = 200
MOST_NEW_FILES = 200_000
MOST_NEW_BYTES = 4096 * MEBIBYTE
FREE_SPACE_FLOOR = 32 * MEBIBYTE
SCRATCH_NAME = ".loop-desktop-restoring"
"""The file that a restored one is first written to."""

_DEPENDENCY_FOLDERS = """node_modules .venv venv __pycache__ .mypy_cache .pytest_cache .ruff_cache .tox .gradle .next
.nuxt .turbo .cache .terraform .hg .svn target Pods""".split()  # noqa: SIM905
_GENERATED = re.compile(
    r".*\.(py[cod]|o|obj|a|so|dll|dylib|exe|class|d|log|te?mp|sw[a-p]|pid|lock|sock|map|tsbuildinfo|\w*cache|coverage"
    r"|DS_Store|db|sqlite3?)(-wal|-shm|-journal)?|.*~|Thumbs\.db|\.loop-desktop-restoring"
)


def obstacle(folder: Path) -> str:
    """Return why this folder can have no checkpoints, or nothing."""
    if find_git() is None:
        return tr("Checkpoints are off, because git is not installed.")
    if Path.home().resolve().is_relative_to(folder) or folder == folder.parent:
        return tr("Checkpoints are off in a home or root folder. Start the chat in a project's own folder.")
    return ""


def is_hand_written(path: str) -> bool:
    """Tell an ignored file that is worth keeping, such as `.env`, from one that a program makes again."""
    return not _GENERATED.fullmatch(PurePosixPath(path).name)


def ignore_rules(folder: Path, repository: Repository | None) -> bytes:
    """Return the rules that apply to the folder besides its own `.gitignore` files."""
    if repository:
        rules = list(_inherited_rules(repository))
    else:
        rules = [f"{name}/" for name in _DEPENDENCY_FOLDERS]
    ours = data_folder().resolve()
    if ours.is_relative_to(folder):
        rules.append("/" + re.sub(r"[][*?\\]", r"\\\g<0>", ours.relative_to(folder).as_posix()) + "/")
    return os.fsencode("\n".join([*rules, SCRATCH_NAME, ""]))


def _inherited_rules(repository: Repository) -> Iterator[str]:
    configuration = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    personal = repository.plain.ask("config", "--path", "core.excludesFile") or configuration / "git" / "ignore"
    yield from _rules_below(repository.folder / personal, repository.prefix)
    yield from _rules_below(repository.common_folder / "info" / "exclude", repository.prefix)
    steps = repository.prefix.split("/")
    for depth in range(len(steps) - 1):
        yield from _rules_below(repository.top.joinpath(*steps[:depth], ".gitignore"), "/".join(steps[depth:]))


def _rules_below(file: Path, prefix: str) -> Iterator[str]:
    """Yield a file's rules as they read from the folder at `prefix`."""
    lines = []
    with contextlib.suppress(OSError):
        lines = os.fsdecode(file.read_bytes()).splitlines()
    for line in lines:
        rule = line.removeprefix("!")
        if "/" not in rule.rstrip("/") or rule.startswith("**/"):
            yield line
        elif rule.lstrip("/").startswith(prefix):
            yield line.removesuffix(rule) + "/" + rule.lstrip("/").removeprefix(prefix)
