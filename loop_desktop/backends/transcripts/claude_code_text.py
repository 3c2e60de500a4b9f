"""Claude Code writes its own notes into user records, in tags. This tells them from what the user typed."""

import re

from loop_desktop.conversation.messages import Notice, Part, Text

INTERRUPTION = "[Request interrupted"

_CONTEXT = re.compile(r"\s*<(system-reminder|ide_opened_file|ide_selection|local-command-caveat)>.*?</\1>\s*", re.S)


def without_context(part: Part) -> Part | None:
    """Drop injected context from the front of a text. Return None if nothing else is there."""
    if not isinstance(part, Text):
        return part
    start = 0
    while found := _CONTEXT.match(part.text, start):
        start = found.end()
    return Text(part.text[start:]) if part.text[start:].strip() else None


def classify(text: str) -> tuple[Notice, tuple[Part, ...]] | None:
    """Return the notice that a text stands for, or None if it is a prompt."""
    text = text.lstrip()
    if text.startswith(("<command-name>", "<command-message>", "<command-args>")):
        name = _inside(text, "command-name") or _inside(text, "command-message")
        return Notice.COMMAND, _texts(f"{name} {_inside(text, 'command-args')}".strip())
    if text.startswith("<bash-input>"):
        return Notice.SHELL, _texts(_inside(text, "bash-input"))
    for program in ("bash", "local-command"):
        if text.startswith((f"<{program}-stdout>", f"<{program}-stderr>")):
            streams = _inside(text, f"{program}-stdout"), _inside(text, f"{program}-stderr")
            return Notice.OUTPUT, _texts("\n".join(filter(None, streams)))
    if text.startswith("<task-notification>"):
        words = _inside(text, "summary"), _inside(text, "result")
        return Notice.INFO, _texts("\n\n".join(filter(None, words)) or _inside(text, "task-notification"))
    return None


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip("\n")


def _texts(text: str) -> tuple[Part, ...]:
    return (Text(text),) if text.strip() else ()
