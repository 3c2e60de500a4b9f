"""Opening and closing chats, and driving one."""

import asyncio
import contextlib

from loop_desktop.backends.acp.journal_files import is_own_journal
from loop_desktop.backends.interface import required
from loop_desktop.chats.prompts.turns import Held, Waived
from loop_desktop.conversation.messages import ToolCall
from loop_desktop.conversation.state import Job, Objection, Prompt, Reply
from loop_desktop.core.messages import StreamPosition
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.state import ChatAddress, ContinuedAddress, FileAddress
from loop_desktop.core.table import command, query, tail_command, tail_query
from loop_desktop.host.errors import UserError
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.launcher import CLIENTS_LAUNCHERS, Launchers, current_launchers
from loop_desktop.workspace.branch import branch_of, git_folder_of


@query
async def open_unless_driven(session: ClientSession, address: ChatAddress) -> str:
    """Return the chat's handle, or nothing if it is one for the process that drives."""
    if isinstance(address, FileAddress) and await asyncio.to_thread(is_own_journal, address.path):
        return ""
    return await session.follow(await session.services.chats.open(address, tail_suffices=True))


@query
async def open_driven(
    session: ClientSession,
    address: ChatAddress | ContinuedAddress,
    launchers: Launchers | None,
    mode: str,
    choices: dict[str, str],
) -> str:
    """Return the chat's handle. Unless it is open already, its programs get this client's environment.

    A chat whose agent is yet to start does so in `mode`, or with the `choices` that it offers, by option.
    """
    # A client on another computer has its bridge's.
    launchers = launchers or current_launchers()
    launchers.remember_keys()
    CLIENTS_LAUNCHERS.set(launchers)
    if isinstance(address, ContinuedAddress):
        from loop_desktop.chats.saved.continuing import read_with_agent

        chat = await session.services.chats.resume(*await read_with_agent(address.saved))
    else:
        chat = await session.services.chats.open(address, tail_suffices=True)
    if mode:
        required(chat.backend.driving).start_in_mode(mode)
    if choices:
        required(chat.backend.driving).prefer(choices)
    return await session.follow(chat)


@query
async def open_again(session: ClientSession, address: ChatAddress, holding: StreamPosition) -> None:
    """Open a chat for a far client that still has much of it."""
    current_launchers().remember_keys()
    await session.follow(await session.services.chats.open(address), holding)


@query
async def open_newest_on(session: ClientSession, server: str) -> str:
    return await session.follow(await session.services.servers.attach(server))


@query
async def begin_on(session: ClientSession, server: str, folder: str) -> str:
    return await session.follow(await session.services.servers.begin(server, folder))


@query
async def open_sub_agent(session: ClientSession, parent: str, call: ToolCall) -> str:
    from loop_desktop.chats.saved.sub_agents import open_child

    backend = required(session.machine.served.get(parent)).chat.backend
    return await session.follow(await open_child(backend, call, session.services.watch))


@query
async def resume(session: ClientSession, positions: dict[str, StreamPosition | None], follows_all: bool) -> list[str]:
    """Go on following these chats, and perhaps every driven one from now on. Return those that are open."""
    session.follows_all = follows_all
    session.machine.changed.emit()
    everything = session.machine.served.values()
    wanted = [each for each in everything if each.handle in positions or (follows_all and each.chat.backend.driving)]
    for served in wanted:
        await session.resume(served, positions.get(served.handle))
    return [served.handle for served in wanted]


@query
async def ping(session: ClientSession) -> None:
    """Do nothing but answer."""


@command
async def dismiss(session: ClientSession) -> None:
    """Have the core exit as soon as it has no client and no open chat."""
    session.machine.was_dismissed = True
    session.machine.has_far_window = False


@tail_command
async def close(follower: Follower, only_if_idle: bool) -> None:
    """Stop the chat's run and its jobs, and end its agent."""
    if follower.served.followers > 1 and not follower.chat.backend.driving:
        follower.left.emit()
    elif not (only_if_idle and follower.chat in follower.machine.busy_chats):
        await follower.machine.close_chat(follower.served)


@tail_query
async def set_shown(follower: Follower, is_shown: bool) -> None:
    follower.set_shown(is_shown)


@tail_query
async def set_seen(follower: Follower, seen: bool, at_end: bool) -> None:
    follower.has_seen = seen
    follower.chat.set_seen(seen, at_end=at_end)


@tail_query
async def look_at_folder(follower: Follower) -> None:
    await follower.served.look_at_folder()


@query
async def read_rest(follower: Follower) -> None:
    """Have a chat that was opened at its tail read whole, which happens before any request that is declared so."""


@query
async def load_result(follower: Follower, key: str, call_id: str) -> None:
    await follower.send_call(key, call_id)


@query
async def load_earlier(follower: Follower, wants_all: bool) -> None:
    """Send one page of the messages before the client's first. A Loop server gives them all at once if wanted."""
    server = follower.chat.backend.server
    if await follower.send_earlier() or not (server and follower.chat.conversation.has_earlier):
        return
    if wants_all:
        await server.load_all()
    else:
        await server.load_earlier()


@query
async def show_branch_links(follower: Follower) -> None:
    from loop_desktop.chats.branching import links

    await links.show_branches(follower.chat)


@tail_query
async def can_be_continued(follower: Follower) -> bool:
    """Tell whether the agent that saved a chat is one that can go on with it. If so, offer its models and modes."""
    from loop_desktop.chats.saved.continuing import agent_for
    from loop_desktop.chats.starting.saved import offer_options

    agent = agent_for(follower.chat)
    if agent:
        follower.served.agent_never_asks = not agent.asks_first
        await offer_options(follower.chat, agent)
    return agent is not None


@tail_query
async def continuing_obstacle(follower: Follower) -> tuple[str, str]:
    """Return why the chat cannot be continued, and what the user should know before typing in it."""
    from loop_desktop.chats.saved import continuing

    await follower.served.look_at_folder()
    obstacle = await continuing.obstacle(follower.chat)
    return obstacle, obstacle or await continuing.warning(follower.chat)


@tail_command
async def start_agent(follower: Follower) -> None:
    """Start the agent now, or as soon as the chat has been read."""
    chats = follower.services.chats
    driving = required(follower.chat.backend.driving)

    async def start_once_read() -> None:
        with contextlib.suppress(UserError):
            await chats.read_rest(follower.chat)
            driving.prepare()

    if chats.is_whole(follower.chat):
        driving.prepare()
    else:
        follower.machine.go_on_with(start_once_read())


@query
async def expect_prompt(follower: Follower) -> None:
    """The user is writing one, which is when the slow first snapshot is taken."""
    if follower.served.tracker:
        follower.served.tracker.warm_up()


@command
async def send(follower: Follower, prompt: Prompt, waived: Waived) -> Objection | None:
    """Start a turn with a prompt or queue it, or else return what the user must agree to first."""
    try:
        await follower.chat.send(prompt, waived)
    except Held as held:
        return held.objection
    return None


@command
async def steer(follower: Follower, prompt: Prompt) -> None:
    await follower.chat.steer(prompt)


@command
async def stop_and_send(follower: Follower, prompt: Prompt) -> None:
    await follower.chat.stop_and_send(prompt)


@command
async def reject_with(follower: Follower, prompt: Prompt, approval: str, answer: str) -> None:
    await follower.chat.reject_with(prompt, approval, answer)


@command
async def stop(follower: Follower) -> None:
    await follower.chat.stop()


@command
async def stop_everything(follower: Follower) -> None:
    """Stop the run and every job."""
    chat = follower.chat
    await chat.stop()
    await chat.shell.stop_all()
    # One of an agent's jobs may end only with the agent, and so only after the others.
    for _ in range(2):
        for job in chat.jobs:
            with contextlib.suppress(UserError):
                await chat.stop_job(job)


@command
async def skip_delay(follower: Follower) -> None:
    follower.chat.queue.turns.skip()


@command
async def compact(follower: Follower) -> bool:
    """Return False if the user stopped it."""
    return await follower.chat.compact()


@command
async def approve(follower: Follower, approval: str, answer: str) -> None:
    await required(follower.chat.backend.prompting).approve(approval, answer)


@command
async def answer(follower: Follower, questions: str, replies: list[Reply]) -> None:
    """A question without a reply is skipped."""
    await required(follower.chat.backend.prompting).answer(questions, replies)


@command
async def choose(follower: Follower, option: str, choice: str) -> None:
    """A saved chat keeps the choice until it is continued."""
    chat = follower.chat
    if chat.backend.prompting:
        await chat.backend.prompting.choose(option, choice)
    else:
        chat.apply(chat.conversation.options.choosing(option, choice))


@command
async def retry(follower: Follower) -> None:
    await follower.chat.retry()


@command
async def sign_in(follower: Follower, method: str, key: str) -> None:
    await follower.chat.sign_in(method, key)


@command
async def continue_after_limit(follower: Follower) -> None:
    follower.chat.continue_after_limit()


@command
async def cancel_continuing(follower: Follower) -> None:
    follower.chat.limit_wait.cancel()


@command
async def run_command(follower: Follower, line: str) -> None:
    await follower.chat.shell.run(line)


@command
async def pass_over_command(follower: Follower) -> None:
    follower.chat.shell.pass_over()


@command
async def stop_job(follower: Follower, job: Job) -> None:
    await follower.chat.stop_job(job)


@query
async def job_output(follower: Follower, job: Job) -> str:
    return await follower.chat.job_output(job)


@command
async def resume_queue(follower: Follower) -> None:
    follower.chat.queue.resume()


@command
async def steer_queued(follower: Follower, number: int) -> None:
    follower.chat.queue.steer(follower.served.queued(number))


@command
async def stop_for_queued(follower: Follower, number: int) -> None:
    await follower.chat.queue.stop_for(follower.served.queued(number))


@command
async def return_queued(follower: Follower, number: int) -> None:
    follower.chat.queue.take(follower.served.queued(number))


@command
async def remove_queued(follower: Follower, number: int) -> None:
    follower.chat.queue.remove(follower.served.queued(number))


@command
async def drop_returned(follower: Follower, taken: Prompt) -> None:
    """The client has saved this in its draft."""
    follower.chat.drop_returned(taken)


@query
async def wait_for_checkout(follower: Follower) -> None:
    """Return once the chat's folder is on another branch than its state says. No program runs."""
    chat = follower.chat
    git_folder = await asyncio.to_thread(lambda: git_folder_of(chat.workspace))
    branch = follower.served.state().folder.branch
    fired = asyncio.Event()
    with contextlib.ExitStack() as cleanup:
        if git_folder:
            cleanup.callback(follower.services.watch(git_folder / "HEAD", fired.set))
        while await asyncio.to_thread(lambda: branch_of(chat.workspace)) == branch:
            await fired.wait()
            fired.clear()
    await follower.served.look_at_folder()


@query
async def load_delivery(follower: Follower) -> None:
    """Give the chat its stored rows, findings and pull request."""
    await follower.services.deliveries.of(follower.chat)


@query
async def look_up_pull(follower: Follower, is_asked_for: bool) -> None:
    """Bring the pull request in the chat's state up to date, as far as the user's quota allows.

    It is declared here so that a window can ask without loading all that works with git.
    """
    await import_in_background("loop_desktop.core.requests.delivery")
    from loop_desktop.core.requests.delivery import look_up_branch

    await look_up_branch(follower, is_asked_for=is_asked_for)


@query
async def follow_terminal(follower: Follower) -> None:
    """Give a chat that is on show the cards of its turns in a terminal, now and as they come, or else the offer."""
    await follower.services.follow_terminal(follower.chat)
    follower.served.find_tracker()
