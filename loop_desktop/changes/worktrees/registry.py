"""What git has on record of a repository's worktrees, whether or not their folders are still there."""

from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.repository import Repository


class Registration(NamedTuple):
    head: str = ""
    branch: str = ""
    """Empty if its commit is detached."""
    is_locked: bool = False


def registered(main: Repository) -> dict[Path, Registration]:
    found = {}
    for block in main.plain.line("worktree", "list", "--porcelain").strip("\n").split("\n\n"):
        facts = dict(line.partition(" ")[::2] for line in block.split("\n"))
        branch = facts.get("branch", "").removeprefix("refs/heads/")
        found[Path(facts["worktree"])] = Registration(facts.get("HEAD", ""), branch, "locked" in facts)
    return found
