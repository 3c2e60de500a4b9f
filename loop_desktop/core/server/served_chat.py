"""An open chat as its clients get it: a numbered stream of records, and its state."""

import asyncio
import codecs
import contextlib
import itertools
import os
from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.services import Services
from loop_desktop.conversation import events
from loop_desktop.conversation.pages import weight_of
from loop_desktop.conversation.records import Record, growth_of, records_of, revision_of
from loop_desktop.conversation.state import Ability, Activity, Prompt, Run
from loop_desktop.core.messages import Alerted
from loop_desktop.core.state import ChatState, FolderFacts, QueuedPrompt, QueueState
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import CLIENTS_LAUNCHERS
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet
from loop_desktop.workspace.branch import branch_of, git_folder_of
from loop_desktop.workspace.worktrees import worktree_at

if TYPE_CHECKING:
    from loop_desktop.chats.changes.chat_ledger import ChatLedger
    from loop_desktop.chats.listing.pricing import Pricing
    from loop_desktop.chats.prompts.mentions import ProjectFiles

KEPT_BYTES = 4 << 20
"""How much of the stream is kept. A client that has fallen further behind gets a snapshot."""
LONGEST_GIT_OUTPUT = 50_000
PATH_PLACEHOLDER = "PATH"


class _Kept(NamedTuple):
    record: Record | Alerted
    weight: int


class ServedChat:
    def __init__(self, chat: Chat, services: Services) -> None:
        self.chat = chat
        self.stream = os.urandom(6).hex()
        self.handle = chat.id or self.stream
        """Names it in messages."""
        self.number = 0
        """How many records the stream has had."""
        self.followers = 0
        self.launchers = CLIENTS_LAUNCHERS.get()
        self.agent_never_asks = False
        """Of the agent that would continue a saved chat."""
        self.tracker: ChatLedger | None = None
        self.changed: Signal[[]] = Signal()
        self._services = services
        self._kept: deque[_Kept] = deque()
        self._weight = 0
        self._folder = FolderFacts()
        self._size = 0
        self._changed_files = 0
        self._restored_files = 0
        self._git_output = ""
        self._queued: list[QueuedPrompt] = []
        self._queue_numbers = itertools.count(1)
        self._looks = TaskSet()
        chat.applying.connect(self._add_event)
        chat.alerted.connect(lambda alert: self._add(Alerted(alert)))
        chat.changed.connect(lambda _: self.changed.emit())
        self.find_tracker()

    def find_tracker(self) -> None:
        """A saved chat may get one after it has been opened."""
        if self.tracker is None and (tracker := self._services.tracker_of(self.chat)):
            self.tracker = tracker
            tracker.changed.connect(self._count_changed_files)
            self._count_changed_files()

    @cached_property
    def project_files(self) -> "ProjectFiles":
        from loop_desktop.chats.prompts.mentions import ProjectFiles

        return ProjectFiles(lambda: self.chat.workspace)

    @cached_property
    def pricing(self) -> "Pricing":
        from loop_desktop.chats.listing.pricing import Pricing

        return Pricing(self._services.library, self.chat)

    def records_after(self, number: int) -> list[Record | Alerted] | None:
        """Return None if they are no longer kept."""
        missing = self.number - number
        if not 0 <= missing <= len(self._kept):
            return None
        return [kept.record for kept in itertools.islice(reversed(self._kept), missing)][::-1]

    def state(self) -> ChatState:
        chat = self.chat
        backend = chat.backend
        return ChatState(
            id=chat.id,
            draft_id=backend.draft_id,
            title=chat.conversation.title,
            address=backend.address,
            record=backend.record,
            size=self._size,
            folder=self._folder,
            takes_prompts=bool(backend.prompting),
            abilities=chat.abilities,
            never_asks=self.agent_never_asks or bool(backend.prompting and Ability.ASK_FIRST not in chat.abilities),
            agent_choice=backend.driving.agent_choice if backend.driving else (),
            is_kept_copy=bool(backend.saved and backend.saved.is_kept_copy),
            is_on_server=bool(backend.server),
            files_url=backend.server.files.address(PATH_PLACEHOLDER) if backend.server else "",
            unread=chat.unread,
            is_unsaved=chat.is_unsaved,
            is_working=chat.is_working,
            delay=chat.queue.turns.delay,
            compact_obstacle=chat.compact_obstacle(),
            shell_jobs=chat.shell.jobs,
            latest_command=chat.shell.latest.key if chat.shell.latest else "",
            continues_at=chat.limit_wait.until,
            changed_files=self._changed_files,
            restored_files=self._restored_files,
            git_output=self._git_output,
            delivery=chat.delivery,
        )

    def queue_state(self) -> QueueState:
        queue = self.chat.queue
        numbers = {id(queued.prompt): queued.number for queued in self._queued}
        self._queued = [
            QueuedPrompt(numbers.get(id(prompt)) or next(self._queue_numbers), prompt, queue.can_steer(prompt))
            for prompt in queue.prompts
        ]
        return QueueState(tuple(self._queued), queue.can_resume, self.chat.queue_problem, self.chat.returned)

    def queued(self, number: int) -> Prompt:
        for queued in self.queue_state().prompts:
            if queued.number == number:
                return queued.prompt
        raise UserError(tr("That prompt has already been sent."))

    async def look_at_folder(self) -> None:
        self._folder, self._size = await asyncio.to_thread(self._facts)
        self.changed.emit()

    def show_restored(self, count: int) -> None:
        self._restored_files = count
        self.changed.emit()

    def begin_git_output(self) -> Callable[[bytes], None]:
        """Clear what git printed last, and return what shows each further piece."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")

        def show(piece: bytes) -> None:
            self._git_output = (self._git_output + decoder.decode(piece))[-LONGEST_GIT_OUTPUT:]
            self.changed.emit()

        self._git_output = ""
        self.changed.emit()
        return show

    def _facts(self) -> tuple[FolderFacts, int]:
        workspace = self.chat.workspace
        worktree = worktree_at(workspace.folder)
        size = 0
        if record := self.chat.backend.record:
            with contextlib.suppress(OSError):
                size = record.path.stat().st_size
        facts = FolderFacts(
            workspace.folder,
            workspace.project,
            exists=workspace.exists(),
            is_repository=git_folder_of(workspace) is not None,
            branch=branch_of(workspace),
            worktree=str(worktree.top) if worktree else "",
        )
        return facts, size

    def _count_changed_files(self) -> None:
        assert self.tracker
        self._changed_files = len(set[str]().union(*self.tracker.changed_paths.values()))
        self.changed.emit()

    def _add_event(self, event: events.Event) -> None:
        conversation = self.chat.conversation
        if isinstance(event, Run) and event.activity is Activity.IDLE:
            # A turn makes the file grow, and may have changed the branch.
            self._looks.start(self.look_at_folder())
        shorter: Record | None = None
        if isinstance(event, events.Reset):
            # Every client gets a snapshot in its place.
            self._kept.clear()
            self._weight = 0
            self.number += 1
            return
        if isinstance(event, events.PutCall):
            shorter = growth_of(event, conversation.call(event.key, event.call.id))
        elif isinstance(event, events.Put):
            shorter = revision_of(event, conversation.message(event.message.key))
        for record in [shorter] if shorter else records_of(event):
            self._add(record)

    def _add(self, record: Record | Alerted) -> None:
        while self._weight > KEPT_BYTES:
            self._weight -= self._kept.popleft().weight
        # An object takes more room than its data.
        weight = weight_of(record) + 200
        self._kept.append(_Kept(record, weight))
        self._weight += weight
        self.number += 1
