"""Where a chat was branched from, and where others were branched from it."""

import re

from msgspec.structs import replace

from loop_desktop.conversation.messages import Message, Notice, Part, Text, Value

ORIGINS = frozenset({Notice.FORK, Notice.HANDOVER})
_DIVIDER = "origin:"
_NOTE_START = "<system-reminder>\nThis comes from Loop Desktop, the user's client. The user did not type it."
_NOTE_END = "</system-reminder>"
_WRAPPER = re.compile(r"<(?=/?system-reminder)", re.I)


class ForkPoint(Value, frozen=True):
    """The end of a turn, as its agent knows it."""

    agent: str
    """The preset's id."""
    session: str
    message: str = ""
    """The agent's id for the turn's last text."""
    fingerprint: str = ""
    """Where that id is not known: the SHA-256 of the text, and which of the replies with that text it is, from 1."""
    occurrence: int = 0


class Origin(Value, frozen=True):
    """What a branch's agent has yet to be given."""

    branch: str
    """The id of the chat."""
    fork: ForkPoint | None = None
    needs_brief: bool = False
    note: str = ""
    changed_files: tuple[str, ...] = ()
    undone_files: tuple[str, ...] = ()
    """What the source's checkpoints say of the turns that were kept, for the brief."""


class BranchLink(Value, frozen=True):
    branch: str
    agent: str


class Branches(Value, frozen=True, tag="branches"):
    """The chats that go on from a message. It is not journalled, since a source is never changed."""

    after: str
    links: tuple[BranchLink, ...] = ()


def divider_key(branch: str) -> str:
    return _DIVIDER + branch


def branch_of(divider: str) -> str:
    return divider.removeprefix(_DIVIDER)


def as_note(note: str) -> str:
    """Return our words for an agent, marked so that neither its model nor our readers take them for the user's."""
    return f"\n\n{_NOTE_START}\n\n{_WRAPPER.sub('&lt;', note)}\n{_NOTE_END}"


def text_without_note(text: str) -> str:
    before, start, rest = text.partition(_NOTE_START)
    _, end, after = rest.partition(_NOTE_END)
    return before.rstrip() + after.rstrip() if start and end else text


def without_note(prompt: Message) -> Message:
    """Return a prompt from an agent's own file as the user wrote it."""
    for part in prompt.parts:
        if type(part) is Text and _NOTE_START in part.text:
            return replace(prompt, parts=tuple(filter(None, map(_typed, prompt.parts))))
    return prompt


def _typed(part: Part) -> Part | None:
    if not isinstance(part, Text):
        return part
    text = text_without_note(part.text)
    return Text(text) if text else None


class BranchOrder(Value, frozen=True):
    """How a chat is to go on in a new one."""

    id: str
    cut: int
    """How many of the source's messages are kept."""
    choice: tuple[str, ...]
    """The agent: a preset's id and its arguments."""
    title: str
    """The source's."""
    files_went_back: bool = False
