import random

from msgspec.structs import replace

from loop_desktop.conversation.events import Extend, PutCall
from loop_desktop.conversation.messages import ToolCall, ToolStatus
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.message_rows import MessageRows
from loop_desktop.timeline.rows import Key
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.timeline.turns import NO_MARKS


def test_a_long_batch_that_is_built_as_it_grows_has_the_rows_of_one_built_at_once():
    rng, conversation, display, calls = random.Random(1), Conversation(), Display(thinking=True), []
    growing = MessageRows(display)
    for number in range(400):
        calls.append(ToolCall(f"c{number}", "read"))
        events = [PutCall("a", calls[-1]), PutCall("a", replace(rng.choice(calls), status=ToolStatus.SUCCESS))]
        if number in (20, 150):
            events.append(Extend("a", "See ![it](a.png)", thinking=number == 150))
        for event in events[: rng.choice([1, 1, 1, 3]) if len(events) == 2 else 3]:
            conversation.apply(event)
        built = growing.build(conversation.messages[0], NO_MARKS)
        if number % 90 == 30:
            display.set_open(Key("a", "batch", "c21"), number % 180 == 30)
            built = growing.build(conversation.messages[0], NO_MARKS)
        assert built == MessageRows(display).build(conversation.messages[0], NO_MARKS)


def test_a_call_that_joins_a_long_open_batch_replaces_only_its_heading_and_its_end():
    conversation = Conversation()
    for number in range(500):
        conversation.apply(PutCall("a", ToolCall(f"c{number}", "read", status=ToolStatus.SUCCESS)))
    timeline = Timeline(conversation)
    timeline.first_row_of("a")
    timeline.set_expanded(Key("a", "batch", "c0"), True)
    spliced = []

    def splice(start, count, rows):
        spliced.extend(row.key.item for row in rows)
        timeline.rows.splice(start, count, rows)

    timeline.splice = splice
    timeline.sync(conversation.apply(PutCall("a", ToolCall("c500", "read"))))
    assert spliced == ["c0", "c499", "c500"]
    assert list(map(timeline.rows.__getitem__, range(len(timeline.rows)))) == timeline.rows_of("a")
