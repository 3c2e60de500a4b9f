"""Asking an agent something beside a chat. It is to change nothing, and snapshots tell whether it did."""

import asyncio
import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.agents.presets import saved_agent
from loop_desktop.backends.acp.aside import Aside
from loop_desktop.backends.interface import Unsupported
from loop_desktop.changes import coverage, from_calls
from loop_desktop.changes.comparing import Comparison
from loop_desktop.changes.ledger import Checkpoint
from loop_desktop.changes.runs import at_work
from loop_desktop.changes.snapshots import take_snapshot
from loop_desktop.changes.store import opened
from loop_desktop.changes.survey import folders_above
from loop_desktop.chats.delivery.delivery import Delivery
from loop_desktop.conversation.changes import ChangedFile, Doubt
from loop_desktop.conversation.delivery import Milestone, MilestoneKind
from loop_desktop.conversation.masking import Masker
from loop_desktop.conversation.messages import ToolStatus
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.task_set import TaskSet
from loop_desktop.library.library import Library
from loop_desktop.library.marks import session_key

MOST_PATHS = 1000
_FAR_FUTURE_MS = 1 << 52


def careful_agent(choice: Sequence[str]) -> Agent:
    """Return an agent without any of the flags that make it skip approvals."""
    agent = saved_agent(choice[0], choice[1:])
    careful = agent and saved_agent(agent.id, agent.without_permissions())
    if careful is None:
        raise Unsupported
    return careful


def checkpoint_of(stray_edit: Milestone) -> Checkpoint:
    """Return what an undo takes."""
    before, after = stray_edit.snapshots
    files = tuple(ChangedFile(path, doubt=stray_edit.doubt) for path in stray_edit.paths)
    return Checkpoint(stray_edit.id, 0, before=before, after=after, files=files)


class Consultant:
    def __init__(self, delivery: Delivery, agent: Agent, library: Library, *, takes_snapshots: bool) -> None:
        self.agent = agent
        self._delivery = delivery
        self._library = library
        self._takes_snapshots = takes_snapshots
        self._name = f"aside-{os.urandom(6).hex()}"
        self._folder = Path()
        self._before = ""
        self._had_company = False
        self._has_acted = False
        """It has used a tool that can change files."""

    async def ask(self, request: str, attached: Mapping[str, str], choices: Mapping[str, str]) -> str:
        """The attached texts may go to another provider, so their secrets are masked."""
        chat = self._delivery.chat
        # Copilot turns an attachment into a file outside the project, which it would then be refused.
        texts = "\n\n".join(f'<file name="{name}">\n{text}\n</file>' for name, text in attached.items())
        prompt = Prompt(request, note=await asyncio.to_thread(Masker().text, texts))
        aside = Aside(self.agent, chat.workspace, choices)
        hiding = TaskSet()
        aside.session_began.connect(lambda session: hiding.start(asyncio.to_thread(self._hide_while_it_lasts, session)))
        turns = len(chat.conversation.timings)
        beginning = asyncio.ensure_future(asyncio.to_thread(self._begin))
        try:
            await asyncio.shield(beginning)
            return await aside.ask(prompt)
        finally:
            await asyncio.wait([beginning])
            self._had_company |= len(chat.conversation.timings) != turns
            await aside.close()
            await hiding.wait()
            await self._report(aside)

    async def _report(self, aside: Aside) -> None:
        paths, snapshots = await asyncio.to_thread(self._end, aside)
        if paths:
            await self._delivery.add(
                MilestoneKind.STRAY_EDIT,
                agent=self.agent.label,
                count=len(paths),
                paths=tuple(paths[:MOST_PATHS]),
                snapshots=snapshots,
                doubt=self._doubt(),
            )

    def _doubt(self) -> Doubt | None:
        if self._had_company:
            return Doubt.OTHER_AGENT
        if not self._has_acted:
            return Doubt.NO_COMMAND
        return None

    def _hide_while_it_lasts(self, session: str) -> None:
        """Keep the agent's own record of this out of the list of chats."""
        with contextlib.suppress(UserError):
            self._library.marks.change(session_key(session), deleted=_FAR_FUTURE_MS)

    def _begin(self) -> None:
        self._folder = Path(os.path.realpath(self._delivery.chat.workspace.folder))
        self._had_company = bool(at_work(self._folder))
        with contextlib.suppress(UserError, OSError):
            if self._takes_snapshots and not coverage.obstacle(self._folder):
                with opened(self._folder) as store:
                    self._before = take_snapshot(store)
                    store.keep(self._reference("before"), self._before)

    def _end(self, aside: Aside) -> tuple[list[str], tuple[str, ...]]:
        """Return the files that changed, and the snapshots around that."""
        messages = aside.conversation.messages
        with contextlib.suppress(UserError):
            self._library.hide_sessions([aside.conversation.info.session_id])
        done = [call for call in from_calls.calls_in(messages) if call.status is not ToolStatus.REJECTED]
        named = from_calls.within(self._folder, from_calls.names_in(messages))
        ran_command = any(map(from_calls.can_change_anything, done))
        self._has_acted = bool(named) or ran_command
        self._had_company |= bool(at_work(self._folder))
        with contextlib.suppress(UserError):
            if self._before:
                return self._compare(named, ran_command=ran_command)
        return list(from_calls.by_file(self._folder, from_calls.edits_in(messages))), ()

    def _compare(self, named: Sequence[str], *, ran_command: bool) -> tuple[list[str], tuple[str, ...]]:
        """Unless it has acted, ignored files and other agents' are not its doing. If it only edited, only those are."""
        with opened(self._folder) as store:
            after = take_snapshot(store, named, closing=True)
            comparison = Comparison(store, self._before, after)
            steps = list(comparison.steps.values())
            if not self._has_acted:
                steps = [step for step in steps if comparison.can_show(step) and not self._had_company]
            elif not ran_command:
                edited = set(map(store.spelling.of, named))
                edited.update(folder for path in list(edited) for folder in folders_above(path))
                steps = [step for step in steps if step.path in edited]
            if not steps:
                store.let_go([self._reference("before")])
                return [], ()
            store.keep(self._reference("after"), after)
            return sorted(step.path for step in steps), (self._before, after)

    def _reference(self, side: str) -> str:
        return f"refs/chats/{self._delivery.chat.id or self._name}/{self._name}-{side}"
