import asyncio
from functools import partial

import pytest

from loop_desktop.conversation.messages import Ending, File, Image, Notice, ToolStatus
from loop_desktop.conversation.slash import context_percent, menu_for
from loop_desktop.conversation.state import Ability, Activity, Prompt, Reply, prompt_of
from loop_desktop.host.errors import UserError
from tests.backends.loop_server.connecting import QUICK, chat_on, held, texts, turn, until
from tests.driving import in_loop

PICTURE = Image("image/png", "iVBORw0KGgo=")


@in_loop
async def test_a_streaming_draft_is_one_message_and_leaves_the_rest_untouched(server):
    session = server.add_session(rounds=2)
    async with chat_on(session) as chat:
        messages, old = chat.conversation.messages, list(chat.conversation.messages)
        await held(chat)
        draft = messages[-1]
        assert draft.ending is Ending.OPEN
        session.release()
        await until(lambda: not chat.conversation.running)
        assert texts(chat)[4:] == ["please hold", "Reply to please hold"]
        assert all(was is now for was, now in zip(old, chat.conversation.messages, strict=False))
        assert messages[-1].parts[0] is draft.parts[0]
        assert context_percent(chat.conversation) == 25


@in_loop
async def test_unknown_roles_and_blocks_are_ignored_but_keep_their_index(server):
    session = server.add_session(rounds=1)
    session.messages[1]["content"] += [{"type": "hologram"}, {"type": "text", "text": 7}]
    session.messages.append({"role": "oracle", "content": 3})
    async with chat_on(session) as chat:
        await turn(chat, "line\u2028break")
        assert texts(chat) == ["Prompt 0", "Answer 0", "line\u2028break", "Reply to line\u2028break"]


@in_loop
async def test_images_files_and_skills_arrive_with_the_prompt(session):
    async with chat_on(session) as chat:
        menu = partial(menu_for, conversation=chat.conversation, compact_obstacle="")
        assert [item.name for item in await until(lambda: menu("/rev") + menu("/of"))] == ["review"]
        attachments = PICTURE, File("notes.md", "milk", "text/plain")
        await turn(chat, Prompt("Look", attachments, ("review",)))
        assert prompt_of(chat.conversation.messages[0]) == Prompt("Look", attachments, ("Review",))
        with pytest.raises(UserError, match="up to 4 PNG"):
            await chat.send(Prompt("Look", (PICTURE,) * 5))


@in_loop
async def test_stop_and_resume_give_each_attempt_its_timing(session):
    async with chat_on(session) as chat:
        await held(chat)
        await chat.stop()
        await until(lambda: chat.queue.can_resume)
        chat.queue.resume()
        await until(lambda: len(texts(chat)) == 3 and not chat.conversation.running)
        assert chat.conversation.messages[1].ending is Ending.ABORTED
        assert [(t.after, t.stopped) for t in chat.conversation.timings.values()] == [("0", True), ("1", False)]


@in_loop
async def test_a_prompt_sent_after_stop_runs_at_once(session):
    async with chat_on(session) as chat:
        await held(chat)
        await chat.stop()
        await turn(chat, "instead")
        assert session.ran == ["please hold", "instead"]


@in_loop
async def test_the_servers_queue_is_edited_and_steered_like_any_other(session):
    async with chat_on(session) as chat:
        await held(chat)
        for words in "abcd":
            await chat.send(Prompt(words))
        a, b, c, d = await until(lambda: len(chat.queue.prompts) == 4 and chat.queue.prompts)
        chat.queue.remove(b)
        chat.queue.take(c)
        chat.queue.steer(d)
        await until(lambda: chat.queue.prompts == [a, d] and not chat.queue.can_steer(d) and chat.returned == c)
        session.release()
        await until(lambda: not chat.conversation.running)
        assert session.ran == ["please hold", "d", "a"]


@in_loop
async def test_prompts_that_the_server_loses_return_to_the_composer(server, session):
    async with chat_on(session) as chat:
        await held(chat)
        await chat.send(Prompt("queued"))
        server.restart()
        await until(lambda: chat.returned == Prompt("queued"))
        chat.drop_returned(Prompt("queued"))
        await until(lambda: chat.conversation.link.stream == session.channel.id)
        await chat.send(Prompt("refuse this"))
        await until(lambda: chat.returned == Prompt("refuse this") and chat.conversation.problem.text)
        assert chat.conversation.problem.details == "No usable model"


@in_loop
async def test_a_prompt_that_fails_before_it_is_confirmed_returns_to_the_composer(server, session):
    async with chat_on(session, QUICK._replace(first_retry=0.2)) as chat:
        faults = iter(["lose_reply"])
        server.request_fault = lambda _, path: next(faults, None) if path.endswith("prompt") else None
        await chat.send(Prompt("refuse this"))
        await until(lambda: chat.returned == Prompt("refuse this"))
        assert "did not keep" in chat.queue_problem


@in_loop
async def test_sending_an_unconfirmed_prompt_again_does_not_run_it_twice(server, session):
    async with chat_on(session, QUICK._replace(delivery=0.02)) as chat:
        server.request_fault = lambda *_: "lose_reply"
        with pytest.raises(UserError, match="did not confirm"):
            await chat.send(Prompt("once"))
        server.come_up()
        await chat.send(Prompt("once"))
        await until(lambda: session.operation == "idle")
        assert (session.ran, chat.returned) == (["once"], Prompt())


@in_loop
async def test_approvals_and_questions_wait_for_the_user_across_a_reconnect(server, session):
    async with chat_on(session) as chat:
        await chat.send(Prompt("approve it"))
        (approval,) = (await until(lambda: chat.conversation.approvals)).values()
        assert (approval.call.target, approval.reason) == ("ls", "It needs the network")
        assert chat.conversation.messages[1].parts[1].status is ToolStatus.RUNNING
        await chat.backend.approve(approval.id, "rejected")
        await until(lambda: not chat.conversation.running)
        assert chat.conversation.messages[1].parts[1].status is ToolStatus.ERROR
        await chat.send(Prompt("ask me"))
        (card,) = (await until(lambda: chat.conversation.questions)).values()
        server.go_down()
        await until(lambda: chat.conversation.link.offline)
        server.come_up()
        await until(lambda: not chat.conversation.link.offline)
        assert chat.conversation.is_waiting
        assert card.questions[0].recommended == "blue"
        await chat.backend.answer(card.id, [Reply("colour", ("red",)), Reply("name", text="Ada")])
        await until(lambda: not chat.conversation.is_waiting)
        assert [answer["type"] for answer in session.answers] == ["option", "text", "skipped"]


@in_loop
async def test_both_kinds_of_compaction_leave_a_marker(server):
    session = server.add_session(rounds=2)
    async with chat_on(session) as chat:
        conversation = chat.conversation
        await chat.compact()
        await until(
            lambda: (
                conversation.messages[-1].notice is Notice.COMPACTION
                and chat.conversation.run.activity is not Activity.COMPACT
            )
        )
        await chat.send(Prompt("autocompact hold"))
        await until(lambda: conversation.run.compacting_since)
        assert chat.conversation.run.activity is not Activity.COMPACT
        session.release()
        await until(lambda: not conversation.running)
        assert [i for i, m in enumerate(conversation.messages) if m.notice is Notice.COMPACTION] == [4, 6]


@in_loop
async def test_a_failed_save_offers_retry(session):
    session.save_fails = True
    async with chat_on(session) as chat:
        await turn(chat, "hello")
        assert chat.conversation.problem.can_retry
        with pytest.raises(UserError, match="No space left"):
            await chat.retry()
        session.save_fails = False
        await chat.retry()
        await until(lambda: not chat.conversation.problem.text)


@in_loop
async def test_history_comes_three_rounds_at_a_time_and_a_new_stream_discards_it(server):
    session = server.add_session(rounds=11)
    async with chat_on(session) as chat:
        conversation, fractions = chat.conversation, []
        server.request_fault = lambda method, path: "lose_reply" if path.endswith("history") else None
        with pytest.raises(UserError):
            await chat.backend.load_earlier()
        server.come_up()
        await asyncio.gather(chat.backend.load_earlier(), chat.backend.load_earlier())
        assert (texts(chat)[0], len(conversation.timings)) == ("Prompt 5", 6)
        chat.changed.connect(lambda _: fractions.append(conversation.loading.fraction))
        await chat.backend.load_all()
        assert (len(texts(chat)), conversation.has_earlier, fractions[-1]) == (22, False, None)
        assert 0 < fractions[0] < fractions[-2] < 1
        server.restart()
        await until(lambda: conversation.has_earlier)
        assert texts(chat)[0] == "Prompt 8"


@in_loop
async def test_while_the_server_is_away_sending_is_off_and_draft_and_history_stay(server):
    session = server.add_session(rounds=5)
    async with chat_on(session) as chat:
        await chat.backend.load_all()
        first = chat.conversation.messages[0]
        server.go_down()
        await until(lambda: "Reconnecting" in chat.conversation.problem.text)
        with pytest.raises(UserError):
            await chat.send(Prompt("kept"))
        with server.lock:
            session.add_rounds(8)
            session.publish_state()
        server.come_up()
        await until(lambda: not chat.conversation.link.offline)
        assert (len(texts(chat)), chat.conversation.problem.text) == (26, "")
        assert chat.conversation.messages[0] is first


@pytest.mark.parametrize(("heartbeat", "reconnects"), [(15, True), (0.02, False)])
@in_loop
async def test_only_a_silent_stream_is_opened_again(server, session, heartbeat, reconnects):
    server.heartbeat = heartbeat
    async with chat_on(session, QUICK._replace(silence=0.5)):
        await asyncio.sleep(1)
        assert any("cursor=" in path for _, path in server.requests) == reconnects


@in_loop
async def test_a_chat_is_read_only_once_its_end_is_seen(session):
    async with chat_on(session) as chat:
        chat.set_seen(True, at_end=False)
        await turn(chat, "hello")
        await asyncio.sleep(0.05)
        assert (chat.unread, session.unread) == (True, True)
        chat.set_seen(True, at_end=True)
        await until(lambda: not chat.unread and not session.unread)


@in_loop
async def test_model_effort_and_permission_can_be_chosen(session):
    async with chat_on(session) as chat:
        await until(lambda: len(chat.conversation.options.options[0].choices) == 2)
        await chat.backend.choose("effort", "high")
        await chat.backend.choose("permission", "workspace-write")
        assert (session.effort, session.preset) == ("high", "workspace-write")
        await chat.backend.choose("model", "demo/small")
        await until(lambda: Ability.IMAGES not in chat.backend.abilities)
        assert [option.current for option in chat.conversation.options.options] == [
            "demo/small",
            "workspace-write",
            "execute",
        ]
