"""Plans, questions, steering and compaction on a Loop server, and its lists."""

import asyncio

import pytest

from loop_desktop.chats.loop.connection import ServerConnection
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.conversation.messages import Answered, Notice, Verdict
from loop_desktop.conversation.state import Activity, Prompt, Reply
from loop_desktop.host.errors import UserError
from tests.backends.loop_server.connecting import QUICK, chat_on, texts, turn, until
from tests.driving import calls, in_loop
from tests.ui.user import posix_only


async def waiting(chat):
    return await until(lambda: next(iter(chat.conversation.approvals.values()), None))


def verdicts(chat):
    return [call.proposal.verdict for call in calls(chat) if call.proposal]


@in_loop
async def test_a_plan_is_revised_skipped_and_executed(session):
    async with chat_on(session) as chat:
        await chat.backend.choose("planning", "plan")
        await until(lambda: any(option.is_planning for option in chat.conversation.options.options))
        await turn(chat, "one")
        plan = await waiting(chat)
        assert plan.call.proposal.text == "## The plan\n\n1. Do **one**"
        await chat.reject_with(Prompt("two"), plan.id, "skip-plan")
        await until(lambda: len(verdicts(chat)) == 2 and not chat.conversation.running)
        await chat.backend.approve((await waiting(chat)).id, "skip-plan")
        await turn(chat, "three")
        await chat.backend.approve((await waiting(chat)).id, "execute-plan")
        await until(lambda: texts(chat)[-1] == "Reply to Execute the plan" and not chat.conversation.running)
        assert verdicts(chat) == [Verdict.REJECTED, Verdict.SKIPPED, Verdict.APPROVED]
        assert not chat.conversation.is_waiting
        assert not any(option.is_planning for option in chat.conversation.options.options)


@in_loop
async def test_answers_stay_readable_and_an_exit_code_is_read_from_the_start(session):
    async with chat_on(session) as chat:
        await chat.send(Prompt("ask"))
        (card,) = await until(lambda: list(chat.conversation.questions.values()))
        await chat.backend.answer(card.id, [Reply("colour", ("red",)), Reply("name", text="Ada")])
        await until(lambda: not chat.conversation.running)
        await turn(chat, "exit")
        asked, failed = calls(chat)
        assert asked.questions == (
            Answered("Which colour?", "Red"),
            Answered("What name?", "Ada"),
            Answered("Anything else?"),
        )
        assert failed.result.exit_code == 2


@in_loop
async def test_the_reason_for_a_rejection_goes_ahead_of_the_queue(session):
    async with chat_on(session) as chat:
        await chat.send(Prompt("approve"))
        approval = await waiting(chat)
        await chat.send(Prompt("later"))
        await chat.reject_with(Prompt("because"), approval.id, "rejected")
        await until(lambda: len(session.ran) == 3)
        assert (session.decisions, session.ran, chat.returned) == (
            ["rejected"],
            ["approve", "because", "later"],
            Prompt(),
        )


@in_loop
async def test_a_stopped_compaction_is_no_error_and_a_failed_one_is_told_once(session):
    session.add_rounds(3)
    async with chat_on(session) as chat:
        session.holds_compaction = True
        compacting = asyncio.create_task(chat.compact())
        await until(lambda: chat.conversation.run.activity is Activity.COMPACT)
        await chat.stop()
        await compacting
        await until(lambda: chat.conversation.run.activity is not Activity.COMPACT)
        session.holds_compaction, session.compaction_fails = False, True
        with pytest.raises(UserError, match="The summary was empty"):
            await chat.compact()
        await chat.backend.choose("permission", "workspace-write")
        await until(lambda: "workspace-write" in [option.current for option in chat.conversation.options.options])
        assert chat.conversation.problem.text == ""


@in_loop
async def test_resume_passes_over_a_prompt_that_is_being_edited_elsewhere_then_takes_it(session):
    async with chat_on(session) as chat:
        await chat.send(Prompt("please hold fail"))
        await until(lambda: chat.conversation.running)
        for text in ("edited", "plain"):
            await chat.send(Prompt(text))
        session.queue[0]["editing"] = True
        session.release()
        for ran in (["plain"], ["plain", "edited"]):
            await until(lambda: chat.queue.can_resume)
            chat.queue.resume()
            await until(lambda ran=ran: texts(chat)[-1] == f"Reply to {ran[-1]}" and not chat.conversation.running)
            assert (session.ran[1:], chat.queue.problem) == (ran, "")


@posix_only
@in_loop
async def test_the_users_own_command_keeps_its_place_among_the_servers_messages(session, tmp_path):
    async with chat_on(session) as chat:
        chat.backend._project = str(tmp_path)
        for prompt in ("first", "second"):
            await chat.shell.run(f"echo {prompt}")
            await until(lambda: not chat.jobs)
            await turn(chat, prompt)
        shown = [text.split()[0] for text in texts(chat)]
        assert shown == ["echo", "first", "Reply", "echo", "second", "Reply"]
        assert chat.conversation.messages[0].notice is Notice.SHELL


@in_loop
async def test_each_list_is_asked_for_once_and_a_missing_folder_is_named(server, tmp_path):
    project = server.add_project(tmp_path)
    project["accessible"] = False
    connection = ServerConnection(OpenChats(), server.url, QUICK)
    await connection.open()
    try:
        problem = connection.projects[0].problem
        await asyncio.sleep(10 * QUICK.burst)
        asked = [path for method, path, *_ in server.requests if "events" not in path]
    finally:
        await connection.close()
    assert problem == f"The folder of the Loop project {tmp_path.name} is missing: {tmp_path}"
    assert len(asked) == 3, asked
