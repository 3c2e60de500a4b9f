import json

import pytest

from loop_desktop.conversation.messages import Message, Role, ToolCall, ToolKind, ToolResult
from loop_desktop.conversation.output import grown
from loop_desktop.export.controls import without_controls
from loop_desktop.export.formats import encoded
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.text import text_between
from loop_desktop.timeline.timeline import Timeline
from tests.samples import conversation_of

LINES = '\x1b[32m✓\x1b[0m "ok" \\\n', "10%\r100%\r\n", "한글 \ud83d half\n", "plain\t\x00\x7f\n", "\x1b[\x1b[0m0m\n"


@pytest.mark.parametrize("kind", [ToolKind.COMMAND, ToolKind.READ])
def test_output_that_is_exported_in_pieces_is_what_copying_gives(kind):
    output = "start\n" * 60_000 + "".join(line * 5000 for line in LINES)
    call = ToolCall("c", "bash", kind=kind, target="serve", result=grown(ToolResult("c"), output))
    timeline = Timeline(conversation_of(Message("a", Role.ASSISTANT, (call,))), Display(all_tools=True))
    copied = "".join([*text_between(timeline), "\n"]).encode(errors="replace")
    assert encoded("txt", timeline) == without_controls(copied)
    exported = json.loads(encoded("json", timeline))
    assert exported["messages"][0]["parts"][0]["result"] == output.replace("\ud83d", "?")
