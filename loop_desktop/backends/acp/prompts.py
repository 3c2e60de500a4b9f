"""What a prompt is sent as, and the words for the ways in which it can fail."""

import contextlib
import json
import os
import re
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from loop_desktop.backends.acp.fields import Json, at, string
from loop_desktop.conversation.branches import as_note
from loop_desktop.conversation.messages import Image
from loop_desktop.conversation.state import Prompt
from loop_desktop.conversation.stored import loaded
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr, translatable

CUT_SHORT = {
    "max_tokens": translatable("The reply reached the model's length limit."),
    "max_turn_requests": translatable("The agent reached its limit of steps for one turn."),
    "refusal": translatable("The model refused to continue."),
}
_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|(\S+))')
_MOST_MENTIONS = 100


def content_blocks(prompt: Prompt, capabilities: Json | None, agent: str, project: str) -> list[Json]:
    blocks: list[Json] = [{"type": "text", "text": prompt.text}] if prompt.text else []
    for name, path in _mentioned(prompt.text, project).items():
        blocks.append({"type": "resource_link", "uri": path.as_uri(), "name": name})
    for part in prompt.attachments:
        if isinstance(part, Image):
            if not at(capabilities, "promptCapabilities", "image"):
                raise UserError(tr("{agent} does not accept images.", agent=agent))
            blocks.append({"type": "image", "mimeType": part.mime_type, "data": loaded(part.data)})
        elif at(capabilities, "promptCapabilities", "embeddedContext"):
            resource = {
                "uri": f"attachment:///{quote(part.name, errors='replace')}",
                "mimeType": "text/plain",
                "text": part.text,
            }
            blocks.append({"type": "resource", "resource": resource})
        else:
            blocks.append({"type": "text", "text": f"\n\n<file name={json.dumps(part.name)}>\n{part.text}\n</file>"})
    # An agent takes all that follows a slash command for its arguments.
    if prompt.note and not prompt.text.startswith("/"):
        blocks.append({"type": "text", "text": as_note(prompt.note), "_meta": {"loopDesktop": {"note": True}}})
    return blocks


def _mentioned(text: str, project: str) -> dict[str, Path]:
    """Return the project's files that a text names with `@`. Pasted text must not send one from elsewhere."""
    found = {}
    for mention in islice(_MENTION.finditer(text), _MOST_MENTIONS):
        written = mention[1] or mention[2]
        for name in (written, written.rstrip(".,;:!?)")):
            path = Path(os.path.normpath(Path(project, name)))
            if path.is_relative_to(project) and os.path.isfile(path):  # noqa: PTH113 (pathlib raises for a long name)
                found[name] = path
                break
    return found


def readable(error: str) -> str:
    """Some agents pass on the model server's whole JSON body."""
    with contextlib.suppress(ValueError):
        return string(json.loads(error), "error", "message") or error
    return error.strip().removeprefix("Internal error: ")
