"""What each turn changed, what was taken back, and comments on it."""

from loop_desktop.conversation.messages import Value


class ChangedFile(Value, frozen=True):
    path: str
    """Relative to the project, with `/` between folders."""
    status: str = "modified"
    """`added`, `modified`, `deleted` or `renamed`."""
    added: int = 0
    removed: int = 0
    renamed_from: str = ""
    is_binary: bool = False
    named: bool = True
    """One of the chat's tools said that it changes this file."""
    undone: bool = False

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


class Restored(Value, frozen=True):
    """An `undo`, a `redo` or a `discard`."""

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
