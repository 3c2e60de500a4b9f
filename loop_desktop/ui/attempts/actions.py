"""What the user can do with a group of attempts."""

from typing import NamedTuple

from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import attempts
from loop_desktop.core.requests.attempts import Attempt, AttemptGroup
from loop_desktop.core.requests.worktrees import Leftovers
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.attempts.choosing import choose_contenders
from loop_desktop.ui.attempts.table import name_of
from loop_desktop.ui.changes.trust import is_trusted
from loop_desktop.ui.changes.worktree_dialogs import RemoveWorktreeDialog
from loop_desktop.ui.changes.worktrees import bring_work_in
from loop_desktop.ui.shell import Shell

MOST_NAMED = 5


class AttemptActions(NamedTuple):
    """They act on the group as it was shown, and on the attempt that was selected."""

    shell: Shell
    core: MachineCore
    link: CoreLink
    group: AttemptGroup
    attempt: Attempt

    async def open_chat(self) -> None:
        chat = await self._chat(self.attempt)
        if self.attempt.is_original:
            await chat.load_all(until=self.attempt.turn)
            self.shell.pages.show_chat(chat, lambda page: page.show_match(self.attempt.turn, ""))
        else:
            await self.shell.pages.show_where_left(chat)

    async def show_check_output(self) -> None:
        from loop_desktop.conversation.messages import File
        from loop_desktop.ui.reading.rows_viewer import RowsViewer, holding

        output = self.attempt.check_output
        viewer = RowsViewer(self.shell.context, self.group.check, holding(File("check.txt", output)), self.shell.window)
        viewer.open()
        viewer.go_to_line(output.count("\n"))

    async def add_agents(self) -> None:
        text = tr("It gets the first prompt, and starts from the same files as the others did.")
        chosen = await choose_contenders(self.shell, self.core, self.group.project, tr("Add an agent"), text)
        if chosen and await is_trusted(self.shell, self.group.project, by_agents=True):
            await attempts.add(self.link, self.group.id, chosen, self.core.launchers())

    async def stop(self) -> None:
        await attempts.stop(self.link, self.group.id)

    async def keep(self) -> None:
        bring_work_in(self.shell, await self._chat(self.attempt))

    async def keep_on_branch(self) -> None:
        branch = await attempts.keep_on_branch(self.link, self.group.id, self.attempt.chat, self.core.launchers())
        words = tr("Committed to {branch}.", branch=branch.name)
        if branch.left_out:
            paths = tr(", ").join(branch.left_out[:MOST_NAMED]) + "…" * (len(branch.left_out) > MOST_NAMED)
            words = tr("Committed to {branch}, without {paths}", branch=branch.name, paths=paths)
        self.shell.context.show_toast(words)

    async def undo_keeping(self) -> None:
        winner = self.group.attempt(self.group.winner)
        if winner.commit:
            await attempts.take_off_branch(self.link, self.group.id)
        else:
            bring_work_in(self.shell, await self._chat(winner), undoes=True)

    async def discard_others(self) -> None:
        found = await attempts.leftovers_of_others(self.link, self.group.id, self.group.winner or self.attempt.chat)
        names = {chat: name_of(self.group, self.group.attempt(chat)) for chat in found}
        unsaved = tuple(f"{names[chat]}: {path}" for chat, leftovers in found.items() for path in leftovers.unsaved)
        title = plural(len(found), "Discard {n} attempt?", "Discard {n} attempts?")
        text = tr(
            "The worktrees and branches of {names} are removed, and their chats are archived. Their files and "
            "commits are backed up first, under Checkpoints in Settings.",
            names=tr(", ").join(names.values()),
        )
        dialog = RemoveWorktreeDialog(self.shell.window, Leftovers("", (), (), (), unsaved), lambda: None, title, text)
        if await dialog.ask():
            await attempts.discard(self.link, self.group.id, found)

    async def _chat(self, attempt: Attempt) -> ChatReplica:
        return await self.core.open(await attempts.address_of(self.link, self.group.id, attempt.chat))
