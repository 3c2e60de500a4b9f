"""The ignore rules that apply to a project's folder besides its own `.gitignore` files."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from loop_desktop.changes.coverage import SCRATCH_NAME, TOOL_FOLDERS
from loop_desktop.changes.repository import Repository
from loop_desktop.host.folders import data_folder


def ignores_project(repository: Repository) -> bool:
    """Tell whether the repository ignores the project's whole folder, as one for dotfiles does."""
    if not repository.prefix:
        return False
    git = repository.plain.using(GIT_LITERAL_PATHSPECS="0")
    folder = f"./{repository.prefix[:-1]}"
    return not git.call("-C", str(repository.top), "check-ignore", "--quiet", "--no-index", folder).returncode


def outer_rules(folder: Path, repository: Repository | None) -> list[str]:
    if repository:
        rules = list(_inherited_rules(repository))
    else:
        rules = [f"{name}/" for name in TOOL_FOLDERS]
    if ours := our_folder_in(folder):
        rules.append(rule_for(ours))
    return [*rules, SCRATCH_NAME]


def our_folder_in(folder: Path) -> str:
    """Return the path of Loop Desktop's data, if the project holds it."""
    ours = data_folder().resolve()
    if ours.is_relative_to(folder):
        return ours.relative_to(folder).as_posix() + "/"
    return ""


def rule_for(path: str) -> str:
    """Return a rule that matches this path alone."""
    return "/" + re.sub(r"[][*?\\]", r"\\\g<0>", path).replace("\n", "?")


def nested_rules(folder: Path, nested: str) -> Iterator[str]:
    """Yield the `info/exclude` of a repository inside the project, as it reads from the project's folder."""
    git_folder = folder / nested / ".git"
    if link := _lines(git_folder):
        git_folder = folder / nested / link[0].removeprefix("gitdir:").strip()
    for line in _lines(git_folder / "info" / "exclude"):
        rule = line.removeprefix("!")
        start = line.removesuffix(rule) + rule_for(nested)
        if _is_anchored(rule):
            yield start + rule.lstrip("/")
        else:
            yield f"{start}**/{rule}"


def _inherited_rules(repository: Repository) -> Iterator[str]:
    configuration = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    personal = repository.plain.ask("config", "--path", "core.excludesFile") or configuration / "git" / "ignore"
    steps = repository.prefix.split("/")[:-1]
    yield from _rules_below(repository.folder / personal, steps)
    yield from _rules_below(repository.common_folder / "info" / "exclude", steps)
    for depth in range(len(steps)):
        yield from _rules_below(repository.top.joinpath(*steps[:depth], ".gitignore"), steps[depth:])


def _rules_below(file: Path, steps: Sequence[str]) -> Iterator[str]:
    """Yield a file's rules as they read from the folder that lies these steps below it."""
    for line in _lines(file):
        rule = line.removeprefix("!")
        if not _is_anchored(rule):
            yield line
            continue
        for rest in _remainders(rule.lstrip("/").split("/"), steps):
            yield line.removesuffix(rule) + "/" + rest


def _remainders(pattern: Sequence[str], steps: Sequence[str]) -> Iterator[str]:
    """Yield what is left of a pattern, for each way in which its start matches the steps."""
    if not any(pattern):
        return
    if not steps:
        yield "/".join(pattern)
    elif pattern[0] == "**":
        yield from _remainders(pattern, steps[1:])
        yield from _remainders(pattern[1:], steps)
    elif fnmatchcase(steps[0], re.sub(r"\\(.)", r"[\1]", pattern[0].replace("[^", "[!"))):
        yield from _remainders(pattern[1:], steps[1:])


def _is_anchored(rule: str) -> bool:
    return "/" in rule.rstrip("/ ")


def _lines(file: Path) -> list[str]:
    lines = []
    with contextlib.suppress(OSError):
        lines = file.read_bytes().removeprefix(b"\xef\xbb\xbf").decode(errors="surrogateescape").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]
