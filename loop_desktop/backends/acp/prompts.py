"""What a prompt is sent as, and the words for the ways in which it can fail."""

import contextlib
import json
from urllib.parse import quote

from loop_desktop.backends.acp.fields import Json, at, string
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


def content_blocks(prompt: Prompt, capabilities: Json | None, agent: str) -> list[Json]:
    blocks: list[Json] = [{"type": "text", "text": prompt.text}] if prompt.text else []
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
        blocks.append({"type": "text", "text": f"\n\n<system-reminder>\n{prompt.note}\n</system-reminder>"})
    return blocks


def readable(error: str) -> str:
    """Some agents pass on the model server's whole JSON body."""
    with contextlib.suppress(ValueError):
        return string(json.loads(error), "error", "message") or error
    return error.strip().removeprefix("Internal error: ")
