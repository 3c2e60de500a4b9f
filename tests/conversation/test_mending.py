"""A turn that we watched, corrected from the agent's own record."""

from msgspec.structs import replace

from loop_desktop.conversation.mending import mended
from loop_desktop.conversation.messages import Ending, ToolCall, ToolKind, ToolResult, ToolStatus, with_result
from tests.samples import prompt, reply, text_of

ASKED = prompt("q", "Go")
DONE = reply("z", "Done.")


def command(call_id, line, code=None):
    return with_result(ToolCall(call_id, "sh", ToolKind.COMMAND, line), ToolResult(call_id, text="out", exit_code=code))


def working(key, *parts):
    return reply(key, *parts, ending=Ending.CONTINUES)


def test_a_turn_that_was_right_is_left_as_it_is():
    live = [ASKED, working("a", "First.", command("1", "make")), DONE]
    turn = mended(live, [working("x", "First.", command("1", "make", 0)), DONE])
    assert list(map(id, turn)) == list(map(id, live))


def test_a_failure_is_taken_over_even_if_the_ids_differ():
    turn = mended([ASKED, working("a", command("1", "make")), DONE], [working("x", command("other", "make", 2)), DONE])
    assert "1 command failed: make · exit 2" in text_of(*turn)


def test_a_stopped_call_stays_stopped():
    live = [ASKED, working("a", replace(command("1", "make"), status=ToolStatus.STOPPED))]
    assert mended(live, [working("x", command("1", "make", 130))]) == live


def test_missing_commands_go_where_they_were_made():
    live = [ASKED, working("a", "First."), working("b", "Second.", command("2", "two")), DONE]
    saved = [
        working("x", "First.", command("1", "one")),
        working("y", "Second.", command("2", "two"), command("3", "three")),
    ]
    shown = text_of(*mended(live, [*saved, DONE])).split("\n\n")
    assert shown == ["Go", "First.", "Ran 1 command: one", "Second.", "Ran 2 commands: two · three", "Done."]


def test_a_command_that_may_be_shown_already_is_not_added():
    live = [ASKED, working("a", command("1", "make")), DONE]
    assert mended(live, [working("x", command("other", "sh -c 'make'")), DONE]) == live


def test_a_sub_agents_words_are_cut_only_once_the_whole_reply_is_saved():
    task = working("a", ToolCall("t", "task", ToolKind.TASK, status=ToolStatus.SUCCESS))
    live = [ASKED, task, reply("z", "The The child speaks. parent speaks.")]
    assert (
        text_of(mended(live, [task, reply("y", "The parent speaks.")], mixes_voices=True)[-1]) == "The parent speaks."
    )
    assert mended(live, [task], mixes_voices=True) == live
    assert mended(live, [task, reply("y", "The parent speaks.")]) == live


def test_an_answer_that_was_never_streamed_is_added():
    ended = reply("a", ToolCall("t", "task_complete", status=ToolStatus.SUCCESS))
    assert text_of(*mended([ASKED, ended], [ended, DONE])).endswith("Done.")
