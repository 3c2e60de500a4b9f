"""Claude Code writes its own notes into user records, in tags. This tells them from what the user typed."""

import re

from loop_desktop.conversation.messages import Notice, Part, Text

INTERRUPTION = "[Request interrupted"

_CONTEXT = re.compile(r"\s*<(system-reminder|ide_opened_file|ide_selection|local-command-caveat)>.*?</\1>\s*", re.S)
_REJECTION = "The user doesn't want to proceed with this tool use", "Permission for this tool use was denied"
_BEFORE_REASON = re.compile(r"the user said:\n|The user provided the following reason for the rejection:")
_AFTER_REASON = re.compile(r"\n\n(?:<system-reminder>|Note: The user's next message may contain).*", re.S)
_TEAMMATE = re.compile(r"<(teammate-message|cross-session-message)\b([^\n]*?)>\n?(.*?)</\1>", re.S)
_FROM_TEAMMATE = re.compile(r"(?:Another Claude session sent a message.*\s*)?<(?:teammate|cross-session)-message\b")
_CHANNEL = re.compile(r'\s*<channel source="[^\n]*?>\n?(.*?)\n?</channel>\s*\Z', re.S)
_PASTE = re.compile(r'<pasted_content( id="[^"\n]*")>\n?(.*?)\n?</pasted_content\1?>', re.S)
_NOTIFICATIONS = "task-notification", "agent-notification", "bash-notification"


def rejection_words(result: str) -> str | None:
    """Return what the user typed when rejecting a call, which may be nothing; None if it was not rejected."""
    if not result.startswith(_REJECTION):
        return None
    if found := _BEFORE_REASON.search(result):
        return _AFTER_REASON.sub("", result[found.end() :]).strip()
    return ""


def without_context(part: Part) -> Part | None:
    """Drop injected context from the front of a text, and the tags around typed words. Return None if none are left."""
    if not isinstance(part, Text):
        return part
    start = 0
    while found := _CONTEXT.match(part.text, start):
        start = found.end()
    text = part.text[start:]
    if "<pasted_content " in text:
        text = _PASTE.sub(r"\2", text).strip("\n")
    if sent := _CHANNEL.match(text):
        text = sent[1]
    return Text(text) if text.strip() else None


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
    for tag in _NOTIFICATIONS:
        if text.startswith(f"<{tag}>"):
            words = _inside(text, "summary"), _inside(text, "result")
            return Notice.INFO, _texts("\n\n".join(filter(None, words)) or _inside(text, tag))
    if _FROM_TEAMMATE.match(text):
        return Notice.INFO, _texts("\n\n".join(map(_from_teammate, _TEAMMATE.finditer(text))) or text)
    return None


def _from_teammate(message: re.Match[str]) -> str:
    if sender := re.search(r'(?:teammate_id|from-name)="([^"`]+)"', message[2]):
        return f"`{sender[1]}`\n\n{message[3]}"
    return message[3]


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip("\n")


def _texts(text: str) -> tuple[Part, ...]:
    return (Text(text),) if text.strip() else ()
