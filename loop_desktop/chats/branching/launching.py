"""`--from`: carrying a chat on from the command line."""

import asyncio

from loop_desktop.chats.branching.branch import Branch
from loop_desktop.chats.branching.cuts import cut_after_turn
from loop_desktop.chats.changes.worktrees import begin_in_worktree, usual_order
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.launch import LaunchRequest
from loop_desktop.chats.open_chats import OpenChats


async def carry_on(chats: OpenChats, request: LaunchRequest) -> Chat:
    assert request.source
    already_open = chats.chats
    source = await chats.open(request.source)
    try:
        branch = Branch(source, cut_after_turn(source.conversation, request.turn), request.agent)
        folder = request.path
        if request.keeps_folder and source.workspace.exists():
            folder = source.workspace.folder
        request.take_environment_for(folder)
        if not request.worktree:
            return await branch.make(chats, folder)
        await branch.require_agent()
        start = await branch.start(folder)
        order = await asyncio.to_thread(usual_order, folder, request.prompt or source.title, start)
        return await begin_in_worktree(order, lambda worktree: branch.make(chats, worktree))
    finally:
        if source not in already_open:
            await chats.close(source)
