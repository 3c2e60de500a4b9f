"""What each turn changed, what was taken back, and comments on it."""

from enum import StrEnum

from loop_desktop.conversation.messages import Value


class Doubt(StrEnum):
    """Why an undo leaves a file alone unless the user asks for it."""

    NO_COMMAND = "no_command"
    BETWEEN_COMMANDS = "between_commands"
    WAITING = "waiting"
    LATER = "later"
    UNCERTAIN = "uncertain"
    OTHER_AGENT = "other_agent"
    SHARED = "shared"
    IGNORED = "ignored"
    PERMISSIONS = "permissions"
    ONLY_COPY = "only_copy"
    SUBMODULE = "submodule"
    MAIN_CHECKOUTS = "main_checkouts"


class ChangedFile(Value, frozen=True):
    path: str
    """Relative to the project, with `/` between folders, and at the end of a folder's own path."""
    status: str = "modified"
    """`added`, `modified`, `deleted` or `renamed`."""
    added: int = 0
    removed: int = 0
    renamed_from: str = ""
    is_binary: bool = False
    named: bool = True
    """One of the chat's tools said that it changes this file."""
    undone: bool = False
    is_ignored: bool = False
    has_diff: bool = True
    """False for a folder, and for an ignored or large file."""
    doubt: Doubt | None = None

    @property
    def paths(self) -> tuple[str, ...]:
        if self.renamed_from:
            return self.renamed_from, self.path
        return (self.path,)


class Comment(Value, frozen=True):
    """The user's remark on some lines of a diff."""

    id: str
    path: str
    text: str
    quoted: str
    """The lines, each after its space, `-` or `+`. A comment on a whole file has none."""
    first: int = 0
    last: int = 0
    """Line numbers in the file; 0 where they are not known."""
    on_old_side: bool = False
    outdated: bool = False
    author: str = ""
    """The agent whose finding it is. Without a path, it is that agent's whole reply."""


class Restored(Value, frozen=True):
    """An `undo`, a `redo`, a `discard`, or the `revert` of one hunk."""

    id: str
    kind: str
    paths: tuple[str, ...]
    complete: bool = True
    can_take_back: bool = False


class TurnChanges(Value, frozen=True, tag="turn_changes"):
    """It is not journalled, since another process may undo a turn."""

    prompt: str
    files: tuple[ChangedFile, ...] = ()
    left_out: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    recorded: bool = False
    """The files come from checkpoints."""
    can_undo: bool = False
    restored: tuple[Restored, ...] = ()
    """What the user took back after this turn."""
    offers_hooks: bool = False
    """The turn ran in a terminal, and would have had a checkpoint with its agent's hooks."""

    @property
    def awaits_undo(self) -> bool:
        """False once an undo has left nothing but files that it had doubts about."""
        is_begun = any(file.undone for file in self.files)
        return self.can_undo and not (is_begun and all(file.undone or file.doubt for file in self.files))
