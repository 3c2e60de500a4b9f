"""Keeping one attempt and discarding the others. Each step is recorded first, so that a restart can finish it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.backends.interface import required
from loop_desktop.changes.git import fields, terminated
from loop_desktop.changes.store import opened
from loop_desktop.changes.worktrees import making, removing
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.removing import Leftovers
from loop_desktop.chats.attempts.check_traces import take_back_after_kill
from loop_desktop.chats.attempts.groups import Groups
from loop_desktop.chats.attempts.starting import give_up, start_reference
from loop_desktop.chats.attempts.work import written_files
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.workspace.attempts import Attempt, AttemptGroup, Phase, unfinished_groups
from loop_desktop.workspace.worktrees import Worktree, worktree_at

LONGEST_SUBJECT = 72
_NOTHING = Leftovers("", (), (), (), ())


class KeptBranch(NamedTuple):
    name: str
    left_out: list[str]
    """What the worktree still has uncommitted, from the repository's top."""


class Decider:
    def __init__(self, groups: Groups, archive: Callable[[str], object]) -> None:
        """`archive` takes a chat's id, and waits for the disk."""
        self._groups = groups
        self._archive = archive

    @contextlib.asynccontextmanager
    async def bringing_in(self, chat: str, *, is_undo: bool) -> AsyncIterator[None]:
        """Note who has won while a chat's work enters the main checkout, or leaves it again."""
        group = await self._groups.holding(chat)
        if group is None:
            yield
            return
        attempt = group.attempt(chat)
        if not is_undo:
            attempt.phase = Phase.KEEPING
            await self._groups.save(group)
        try:
            yield
            if not is_undo:
                group.winner = chat
            elif group.winner == chat:
                await _choose_winner_again(group, attempt)
        finally:
            attempt.phase = Phase.STARTED
            await self._groups.save(group)

    async def keep_on_branch(self, group: AttemptGroup, attempt: Attempt) -> KeptBranch:
        self._require_rest(attempt)
        branch, attempt.commit = await asyncio.to_thread(_commit, group, attempt)
        group.winner = attempt.chat
        await self._groups.save(group)
        return branch

    async def take_off_branch(self, group: AttemptGroup, attempt: Attempt) -> None:
        self._require_rest(attempt)
        await asyncio.to_thread(_uncommit, attempt)
        attempt.commit = None
        await _choose_winner_again(group, attempt)
        await self._groups.save(group)

    async def leftovers(self, group: AttemptGroup, kept: str) -> dict[str, Leftovers]:
        """Return what each of the other worktrees holds, by chat. Their agents are stopped only later."""
        others = (each for each in group.attempts if each.has_worktree and each.chat not in (kept, group.winner))
        return {attempt.chat: await asyncio.to_thread(_leftovers_of, attempt) for attempt in others}

    async def discard(self, group: AttemptGroup, agreed: Mapping[str, Leftovers]) -> None:
        """One that cannot be discarded does not save the rest. The first such cause is raised at the end."""
        problems = []
        for chat, leftovers in agreed.items():
            try:
                await self._discard(group, group.attempt(chat), leftovers)
            except UserError as error:
                problems.append(error)
        if group.snapshot and not group.can_grow:
            await asyncio.to_thread(_let_start_go, group)
        if problems:
            raise problems[0]

    async def recover(self) -> None:
        """Finish or take back whatever a killed process left half done."""
        for name in await asyncio.to_thread(unfinished_groups):
            with contextlib.suppress(UserError):
                group = await self._groups.named(name)
                for attempt in list(group.attempts):
                    await self._recover(group, attempt)
                await self._groups.save(group)

    async def _recover(self, group: AttemptGroup, attempt: Attempt) -> None:
        if attempt.check in ("queued", "running"):
            attempt.check = ""
            await asyncio.to_thread(take_back_after_kill, attempt)
        if attempt.phase is Phase.MAKING and await asyncio.to_thread(journal_path(attempt.chat).exists):
            attempt.phase = Phase.STARTED
            attempt.state = "stopped"
        elif attempt.phase is Phase.MAKING:
            await give_up(self._groups, group, attempt, tr("Loop Desktop was closed before this agent had started."))
        elif attempt.phase is Phase.KEEPING:
            if await asyncio.to_thread(Bringing(_worktree_of(attempt), Path(attempt.folder)).settle_interruption):
                group.winner = attempt.chat
            attempt.phase = Phase.STARTED
        elif attempt.phase is Phase.DISCARDING:
            await self._delete(attempt)

    async def _discard(self, group: AttemptGroup, attempt: Attempt, agreed: Leftovers) -> None:
        if not attempt.has_worktree or attempt.chat == group.winner:
            return
        if chat := self._groups.open_chat(attempt):
            await self._groups.chats.close(chat)
        if await asyncio.to_thread(lambda: removing.is_removed(_worktree_of(attempt))):
            # Removing a worktree leaves its branch, as the user was then told.
            await self._retire(attempt)
        else:
            await asyncio.to_thread(_back_up, attempt, agreed)
            attempt.phase = Phase.DISCARDING
            await self._groups.save(group)
            await self._delete(attempt)
        await self._groups.save(group)

    async def _delete(self, attempt: Attempt) -> None:
        await asyncio.to_thread(lambda: removing.discard_worktree(_worktree_of(attempt)))
        await self._retire(attempt)

    async def _retire(self, attempt: Attempt) -> None:
        await asyncio.to_thread(self._archive, attempt.chat)
        attempt.phase = Phase.DISCARDED

    def _require_rest(self, attempt: Attempt) -> None:
        chat = self._groups.open_chat(attempt)
        if chat and chat.is_working:
            raise UserError(tr("Wait for the agent to finish."))


def _worktree_of(attempt: Attempt) -> Worktree:
    return required(worktree_at(attempt.folder))


async def _choose_winner_again(group: AttemptGroup, undone: Attempt) -> None:
    """An attempt can be kept in both ways, or brought in twice, and the command line can keep a second one."""

    def is_kept(attempt: Attempt) -> bool:
        return bool(attempt.commit or Bringing(_worktree_of(attempt), Path(attempt.folder)).latest())

    def still_kept() -> str:
        return next((each.chat for each in (undone, *group.attempts) if each.has_worktree and is_kept(each)), "")

    group.winner = await asyncio.to_thread(still_kept)


def _leftovers_of(attempt: Attempt) -> Leftovers:
    worktree = _worktree_of(attempt)
    return _NOTHING if removing.is_removed(worktree) else removing.leftovers_in(worktree)


def _back_up(attempt: Attempt, agreed: Leftovers) -> None:
    """An agent that was still working may have written more. That is backed up too, unless it cannot be."""
    worktree = _worktree_of(attempt)
    present = removing.leftovers_in(worktree)
    removing.back_up_for_discarding(worktree, present if set(present.unsaved) <= set(agreed.unsaved) else agreed)


def _let_start_go(group: AttemptGroup) -> None:
    for folder in filter(None, (required(group.snapshot)[0], group.outside)):
        with opened(Path(folder)) as store:
            store.let_go([start_reference(group)])


def _commit(group: AttemptGroup, attempt: Attempt) -> tuple[KeptBranch, tuple[str, str]]:
    """Untracked files that the agent did not write are not committed, and nor is a copied `.env`."""
    own = making.worktree_repository(Path(attempt.folder))
    git = own.full if FolderTrust(attempt.folder).allows_git else own.reader(trusted=False)
    before = own.head()
    git.run("add", "--update", ".")
    untracked = fields(git.run("ls-files", "-z", "--others", "--exclude-standard"))
    copied = making.listed_paths(making.main_repository(attempt.folder))
    if added := written_files(attempt).intersection(path for path in untracked if own.prefix + path not in copied):
        literal = git.using(GIT_LITERAL_PATHSPECS="1")
        literal.run("add", "--pathspec-from-file=-", "--pathspec-file-nul", feed=terminated(added))
    if own.plain.call("diff-index", "--cached", "--quiet", "HEAD").returncode:
        subject = " ".join(group.prompt.text.split())[:LONGEST_SUBJECT] or attempt.contender.name
        git.run("commit", "--quiet", "--file=-", feed=subject.encode(errors="replace"))
    if making.fork_of(own):
        removing.copy_branch_to_main(own, own.branch())
    left_out = fields(git.run("status", "--porcelain", "-z", "--no-renames"))
    return KeptBranch(own.branch(), [record[3:] for record in left_out]), (before, own.head())


def _uncommit(attempt: Attempt) -> None:
    own = making.worktree_repository(Path(attempt.folder))
    before, after = required(attempt.commit)
    if own.head() != after:
        raise UserError(tr("The branch has newer commits, so it is left as it is."))
    if making.fork_of(own):
        main = making.main_repository(attempt.folder).plain
        if main.ask("rev-parse", "--verify", "--quiet", f"refs/heads/{own.branch()}") == after:
            main.run("branch", "--delete", "--force", own.branch())
    own.reader(trusted=False).run("reset", "--quiet", "--mixed", before)
