"""A fork is asked for only where it keeps exactly the turns that are wanted."""

from loop_desktop.backends.acp.agents.claude_code import ClaudeCode
from loop_desktop.backends.acp.agents.codex import Codex
from loop_desktop.backends.handover.papers import material_of
from loop_desktop.chats.branching.cuts import fork_point
from loop_desktop.conversation.branches import ForkPoint
from loop_desktop.conversation.events import Reset
from loop_desktop.conversation.messages import Ending, Message, Notice, Role, Text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Info, Timing


def chat(agent, *messages, timings=()):
    conversation = Conversation()
    conversation.apply(Reset(messages, timings))
    conversation.apply(Info(agent=agent, session_id="now"))
    return conversation


def turn(number, ending=Ending.DONE):
    prompt = Message(f"q{number}", Role.USER, (Text("Go"),))
    return prompt, Message(f"a{number}", Role.ASSISTANT, (Text("Done."),), ending=ending)


def test_a_reply_that_repeats_is_named_by_its_occurrence():
    conversation = chat("Claude Code", *turn(1), *turn(2), *turn(3))
    assert [fork_point(conversation, cut, ClaudeCode()).occurrence for cut in (2, 4)] == [1, 2]
    assert fork_point(conversation, 2, Codex()) is None


def test_there_is_no_fork_at_words_that_were_typed_in_mid_turn():
    driven = chat("Codex", *turn(1, Ending.CONTINUES), *turn(2), timings=(Timing("q1", 1, 2),))
    saved = chat("Codex", *turn(1), *turn(2), timings=(Timing("q2", 1, 2),))
    assert [fork_point(conversation, 2, Codex()) for conversation in (driven, saved)] == [None, None]
    assert fork_point(saved, 4, Codex()).occurrence == 2


def test_a_turn_from_before_a_clear_is_forked_only_from_its_own_session():
    messages = *turn(1), Message("c", Role.NOTICE, notice=Notice.CLEAR), *turn(2)
    assert fork_point(chat("Claude Code", *messages), 2, ClaudeCode()) is None
    point = ForkPoint("claude", "earlier", "m1")
    conversation = chat("Claude Code", *messages, timings=(Timing("q1", 1, 2, fork=point),))
    assert fork_point(conversation, 2, ClaudeCode()) == point
    assert [message.key for message in material_of(conversation, 5).messages] == ["q2", "a2"]
