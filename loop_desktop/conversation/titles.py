"""What a chat is called."""

import re
from collections.abc import Iterator, Sequence

from loop_desktop.conversation.messages import Message, Notice, Role, source_text
from loop_desktop.host.patterns import lazy_pattern

TITLE_LENGTH = 80

# An agent that asks its model for a title saves whatever comes back.
_ERROR = lazy_pattern(
    r"API Error\b|Error: \d{3}\b|Invalid API key ·|Credit balance is too low$|Prompt is too long$"
    r"|Claude AI usage limit reached|You've hit your limit|<(?:system-reminder|local-command-|command-|environment_)"
)
_PICTURE_MARKS = lazy_pattern(r"^(?:\[Image #\d+\] ?)+")
_SAYS_NOTHING = lazy_pattern(
    r"/[\w:-]+|\W*|(?:hi|hey|hello|ok|okay|yes|no|go on|continue|warmup|thanks|thank you|你好|继续)\W*", re.I
)


def title_of(saved: str, messages: Sequence[Message]) -> str:
    """Return the agent's own title, else the first prompt that says something, as one short line."""
    line = _one_line(saved).partition(" <system-reminder>")[0] if is_title(saved) else _first_words(messages)
    if len(line) <= TITLE_LENGTH:
        return line
    return line[: TITLE_LENGTH - 1].rstrip() + "…"


def is_title(saved: str) -> bool:
    line = _one_line(saved)
    return bool(line) and not _ERROR.match(line)


def _first_words(messages: Sequence[Message]) -> str:
    fallback = ""
    for line in _requests(messages):
        if not _SAYS_NOTHING.fullmatch(line):
            return line
        fallback = fallback or line
    commands = (_one_line(source_text(message)) for message in messages if message.notice is Notice.COMMAND)
    return fallback or next(commands, "")


def _requests(messages: Sequence[Message]) -> Iterator[str]:
    """Yield the prompts, and the slash commands that the model answered."""
    for index, message in enumerate(messages):
        if message.notice is Notice.COMMAND:
            is_request = any(later.role is Role.ASSISTANT for later in messages[index + 1 : index + 2])
        else:
            is_request = message.role is Role.USER
        if is_request:
            yield _PICTURE_MARKS.sub("", _one_line(source_text(message)))


def _one_line(text: str) -> str:
    return " ".join(text.lstrip()[: 4 * TITLE_LENGTH].split())
