"""Joining and telling apart what the user has composed."""

from loop_desktop.conversation.messages import File, Message, source_text
from loop_desktop.conversation.state import Prompt

COMPACT = "compact"


def is_compact(text: str) -> bool:
    """Tell whether a draft asks for compaction. A sentence that merely contains the command is a prompt."""
    return text.strip() == "/" + COMPACT


def command_in(text: str) -> str:
    """Return the shell command after a `!`. A Markdown image is none, and neither is anything after a space."""
    if text.startswith("!") and not text.startswith("!["):
        return text[1:].strip()
    return ""


def is_blank(prompt: Prompt) -> bool:
    return not prompt.text.strip() and not prompt.attachments and not prompt.comments


def joined(first: Prompt, second: Prompt) -> Prompt:
    return Prompt(
        "\n\n".join(filter(None, (first.text, second.text))),
        tuple(dict.fromkeys(first.attachments + second.attachments)),
        tuple(dict.fromkeys(first.skills + second.skills)),
        tuple(dict.fromkeys(first.comments + second.comments)),
    )


def left_after(draft: Prompt, sent: Prompt) -> Prompt:
    """Return what the user added while a draft was being sent. A draft whose sent text was edited stays whole."""
    if not draft.text.startswith(sent.text):
        return draft
    sent_comments = {(comment.id, comment.text) for comment in sent.comments}
    return Prompt(
        draft.text.removeprefix(sent.text),
        tuple(part for part in draft.attachments if part not in sent.attachments),
        tuple(skill for skill in draft.skills if skill not in sent.skills),
        tuple(comment for comment in draft.comments if (comment.id, comment.text) not in sent_comments),
    )


def as_attachment(command: Message) -> File:
    """Return one of the user's own commands, with what it printed."""
    text = "\n".join(filter(None, (f"$ {source_text(command).rstrip()}", command.error)))
    return File("command-output.txt", text + "\n", "text/plain")
