"""What is particular to Loop's tools, in a saved session and on a server."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.transcripts.records import string
from loop_desktop.conversation.messages import Part, ToolCall, Verdict

_VERDICTS = {"accepted": Verdict.APPROVED, "superseded": Verdict.REJECTED, "skipped": Verdict.SKIPPED}


def exit_code_in(output: str, *, failed: bool) -> int | None:
    """The code comes first. The same words further on are the command's own."""
    if not failed:
        return 0
    found = re.match(r"Command exited with code (-?\d{1,10})\b", output)
    return int(found[1]) if found else None


def with_verdict(part: Part, plans: Iterable[dict[str, Any]]) -> Part:
    """A plan's call does not say how it was answered, but the session's list of plans does."""
    if isinstance(part, ToolCall) and part.proposal:
        markdown = string(part.arguments.get("markdown")).strip()
        statuses = [string(plan.get("status")) for plan in plans if string(plan.get("markdown")).strip() == markdown]
        if statuses:
            return replace(part, proposal=replace(part.proposal, verdict=_VERDICTS.get(statuses[-1], Verdict.NONE)))
    return part
