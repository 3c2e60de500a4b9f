"""The steps from a chat's changes to its pull request, and the way back to the agent."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from loop_desktop.conversation.messages import File
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import changes, chats, delivery
from loop_desktop.core.requests.delivery import BranchName, Standing, Wording
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.host.signals import Signal
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.branch_dialog import BranchDialog
from loop_desktop.ui.changes.commit_dialog import CommitDialog
from loop_desktop.ui.changes.push_dialogs import FetchDialog, PullDialog, PushDialog
from loop_desktop.ui.changes.review import Review
from loop_desktop.ui.changes.trust import is_trusted
from loop_desktop.ui.reading.chooser import Chooser, Item
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind

_staying: WeakSet[ChatReplica] = WeakSet()
"""The chats in which the user has chosen to stay on the default branch."""
_unsent: WeakKeyDictionary[ChatReplica, dict[str, Wording]] = WeakKeyDictionary()
"""By branch, what was written for a pull request that has not been opened."""


class Steps:
    def __init__(self, shell: Shell, chat: ChatReplica, review: Callable[[], Review] | None = None) -> None:
        """`review` gives what keeps a commit's message."""
        self.changed: Signal[[]] = Signal()
        """The repository may have."""
        self.is_preparing = False
        """A step has been asked for, and has yet to show its dialog."""
        self._shell = shell
        self._chat = chat
        self._review = review

    def run(self, command: str) -> None:
        steps = {
            "commit": self._commit,
            "push": self._push,
            "force_push": self._force_push,
            "fetch": self._fetch,
            "open_pull_request": self._open_pull_request,
            "check_pull_request": self._check,
            "send_feedback": self._send_feedback,
            "switch_branch": self._offer_branches,
        }
        self._start(steps[command])

    def push_to(self, remote: str) -> None:
        self._start(partial(self._push, remote))

    def _start(self, step: Callable[[], Coroutine[Any, Any, object]]) -> None:
        async def run() -> None:
            try:
                await step()
            finally:
                self.is_preparing = False
                self.changed.emit()

        if not self.is_preparing:
            self.is_preparing = True
            tasks.start(run(), self._shell.context.show_toast)

    async def _shown(self, dialog: QDialog) -> bool:
        """Return whether the dialog was accepted."""
        answer = asyncio.get_running_loop().create_future()
        dialog.finished.connect(answer.set_result, Qt.ConnectionType.SingleShotConnection)
        self.is_preparing = False
        dialog.open()
        return bool(await asyncio.shield(answer))

    async def _is_trusted(self) -> bool:
        return await is_trusted(self._shell, self._chat.folder.path)

    async def _ready(self, remote: str = "", *, may_stay: bool = True) -> Standing | None:
        """Return where the branch stands once git may run, and a new one has been offered on the default branch."""
        if not await self._is_trusted():
            return None
        standing = await delivery.standing(self._chat, remote)
        route = standing.route
        is_shared = route.is_on_default and bool(route.pushed or (route.remote and not may_stay))
        if route.branch and (not is_shared or (may_stay and self._chat in _staying)):
            return standing
        title = tr("No branch is checked out. Create one first?")
        if route.branch:
            title = tr("You are on {branch}. Create a branch first?", branch=route.branch)
        dialog = await self._branch_dialog(title)
        if may_stay or (route.branch and route.remote != route.base_remote):
            dialog.offer_staying(route.branch or route.head[:7])
        if not await self._shown(dialog):
            return None
        if dialog.stays:
            _staying.add(self._chat)
        self.changed.emit()
        return await delivery.standing(self._chat, remote)

    async def _branch_dialog(self, title: str) -> BranchDialog:
        listed = await delivery.list_branches(self._chat, self._chat.title)
        return BranchDialog(self._shell, self._chat, title, listed.suggested)

    async def _commit(self) -> None:
        if self._review and await self._ready():
            review = self._review()
            pending = await changes.list_for_commit(self._chat)
            await review.refresh()
            await self._shown(
                CommitDialog(self._shell, self._chat, pending, review.progress.message, review.keep_message)
            )

    async def _push(self, remote: str = "") -> None:
        if standing := await self._ready(remote):
            await self._show_push(standing, forces=False)

    async def _show_push(self, standing: Standing, *, forces: bool) -> None:
        def remedy(command: str) -> None:
            steps = {"fetch": self._fetch, "force_push": self._force_push}
            self._start(partial(steps[command], standing.route.remote))

        if not standing.route.remote:
            raise UserError(tr("This repository has no remote. Add one with: git remote add origin ADDRESS"))
        await self._shown(PushDialog(self._shell, self._chat, standing.route, remedy, forces=forces))
        self.changed.emit()
        await chats.look_up_pull(self._chat, is_asked_for=False)

    async def _force_push(self, remote: str = "") -> None:
        if not await self._is_trusted():
            return
        standing = await delivery.standing(self._chat, remote)
        title = tr("Overwrite {destination}?", destination=standing.route.destination)
        lost = plural(
            standing.behind, "{n} commit that is only there is lost.", "{n} commits that are only there are lost."
        )
        lease = tr("If it has changed since you last fetched it, nothing is overwritten.")
        text = f"{lost * bool(standing.behind)} {lease}".strip()
        dialog = ConfirmDialog(self._shell.window, title, text, tr("Force push"), lambda: None, DialogKind.DESTRUCTIVE)
        if await self._shown(dialog):
            await self._show_push(standing, forces=True)

    async def _fetch(self, remote: str = "") -> None:
        if await self._is_trusted():
            await self._shown(FetchDialog(self._shell, self._chat, (await delivery.standing(self._chat, remote)).route))

    async def _open_pull_request(self) -> None:
        chat = self._chat
        if not await self._ready(may_stay=False):
            return
        form = await delivery.pull_form(chat)
        route = form.standing.route
        pull = chat.state.delivery.pull
        if pull and pull.is_open and form.standing.ahead:
            await self._show_push(form.standing, forces=False)
        elif pull and pull.is_open:
            self._shell.context.open_web_link(pull.url)
        elif route.base and not form.standing.commits:
            raise UserError(tr("{branch} has no commits of its own. Commit first.", branch=route.branch))
        else:
            unsent = _unsent.setdefault(chat, {})
            dialog = PullDialog(self._shell, chat, form, unsent.pop(route.branch, form.wording))

            def keep() -> None:
                if not dialog.is_done and dialog.wording != form.wording:
                    unsent[route.branch] = dialog.wording

            dialog.finished.connect(keep)
            await self._shown(dialog)

    async def _check(self) -> None:
        await chats.look_up_pull(self._chat, is_asked_for=True)
        state = self._chat.state.delivery
        if state.trouble or not state.pull:
            raise UserError(state.trouble_words or tr("This branch has no pull request."))

    async def _send_feedback(self) -> None:
        """The words go into the draft, and no further."""
        chat = self._chat
        page = self._shell.pages.page
        if not (page and page.dock):
            raise UserError(tr("This chat cannot be continued, so a comment could not be sent."))
        self._shell.context.show_toast(tr("Asking GitHub…"))
        found = await delivery.feedback(chat)
        if not found.files:
            raise UserError(tr("There are no failed checks or unresolved comments."))
        names = {file.name for file in found.files}
        others = (part for part in chat.draft.attachments if not (isinstance(part, File) and part.name in names))
        chat.set_draft(replace(chat.draft, attachments=tuple(others)))
        request = tr("Fix what the attached checks and review comments show.") * (not chat.draft.text.strip())
        chat.add_to_draft(Prompt(request, tuple(found.files)))
        words = tr("They are in your prompt. Look them over, then send it.")
        if found.left_out:
            words += " " + tr("{count} more did not fit.", count=found.left_out)
        self._shell.context.show_toast(words)
        if self._shell.pages.chat is chat:
            self._shell.commands.run("compose")

    async def _offer_branches(self) -> None:
        if not await self._is_trusted():
            return
        listed = await delivery.list_branches(self._chat, self._chat.title)
        items = [Item(tr("New branch…"), "", partial(self._start, self._create_branch))]
        for branch in listed.branches:
            note = tr("current") * (branch.name == self._chat.folder.branch)
            items.append(Item(branch.name, note, partial(self._start, partial(self._switch, branch))))
        Chooser(self._shell.window, self._shell.context.theme, tr("Switch to a branch"), items)

    async def _create_branch(self) -> None:
        await self._shown(await self._branch_dialog(tr("New branch")))

    async def _switch(self, branch: BranchName) -> None:
        await delivery.switch_branch(self._chat, branch)
