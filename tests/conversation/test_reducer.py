from loop_desktop.conversation.events import End, Extend, Prepend, PutResult, Truncate
from loop_desktop.conversation.messages import Ending, Text, Thinking, ToolResult, ToolStatus
from loop_desktop.conversation.state import Timing
from tests.samples import call, conversation_of, prompt, reply


def test_streamed_text_joins_the_last_part_of_its_kind():
    conversation = conversation_of()
    for event in (Extend("a", "hm", thinking=True), Extend("a", "one "), Extend("a", "two")):
        assert conversation.apply(event).messages == {"a"}
    assert conversation.message("a").parts == (Thinking("hm"), Text("one two"))


def test_keys_find_their_messages_after_prepending_and_truncating():
    conversation = conversation_of(prompt("b", "B"), prompt("c", "C"), timings=[Timing("c", 1)])
    conversation.apply(Prepend((prompt("a", "A"), prompt("b", "again"))))
    conversation.apply(Truncate("c"))
    assert ([conversation.index_of(key) for key in "abc"], conversation.timings) == ([0, 1, None], {})


def test_neither_a_failed_command_nor_a_stopped_call_is_a_success():
    conversation = conversation_of(reply("a", *(call(name, status=ToolStatus.RUNNING) for name in "xy")))
    conversation.apply(PutResult(ToolResult("x", exit_code=3)))
    conversation.apply(End("a", Ending.ABORTED))
    assert [part.status for part in conversation.message("a").parts] == [ToolStatus.ERROR, ToolStatus.STOPPED]
