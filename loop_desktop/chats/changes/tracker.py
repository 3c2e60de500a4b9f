"""Takes a driven chat's checkpoints around each run, and keeps its timeline in step with its ledger."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable
from copy import copy
from typing import TypeVar

from loop_desktop.changes import coverage, from_calls
from loop_desktop.changes.cards import note_for_agent, untold
from loop_desktop.changes.checkpoints import Checkpoints, new_checkpoint
from loop_desktop.changes.ledger import Checkpoint, Ledger, TerminalSession, ledger_path
from loop_desktop.changes.runs import RunMark
from loop_desktop.changes.store import news_of_damage
from loop_desktop.changes.write_times import WriteLog
from loop_desktop.chats.changes.chat_ledger import ChatLedger, Surroundings, real_folder
from loop_desktop.chats.changes.command_times import CommandTimes
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.events import Event, Extend, PutCall
from loop_desktop.conversation.messages import Ending, Message, Role, ToolCall, source_text
from loop_desktop.conversation.reducer import Change
from loop_desktop.conversation.state import Activity, Objection
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore

T = TypeVar("T")

SLOW_FAILURE_SECONDS = 5
REST_SECONDS = 300
"""After a snapshot has failed slowly, prompts do not wait for another for this long."""
NAMING_SECONDS = 0.5


class Tracker(ChatLedger):
    """A `TurnHook`. Its work on the store runs in threads, one piece after another."""

    def __init__(self, chat: Chat, settings: SettingsStore, surroundings: Surroundings) -> None:
        super().__init__(chat, Checkpoints(chat.id, real_folder(chat)), surroundings)
        self.has_run = False
        self._settings = settings
        self._commands = CommandTimes(now_ms())
        self._writes: WriteLog | None = None
        self._mark = RunMark(chat.id)
        self._latest_work: asyncio.Task[object] | None = None
        self._beginning: asyncio.Task[None] | None = None
        self._naming: asyncio.TimerHandle | None = None
        self._reloading: asyncio.Task[None] | None = None
        self._recorded_as: object = None
        self._in_turn = False
        self._first_message = 0
        self._telling: list[str] = []
        self._told: set[str] = set()
        """The next prompt can come before the ledger says so."""
        self._warmed = False
        self._is_off = False
        self._failure = ""
        self._rest_until = 0.0
        chat.queue.turns.hooks.append(self)
        self._event: Event | None = None
        chat.applying.connect(self._note_event)
        chat.changed.connect(self._follow)

    async def load(self) -> None:
        """Show the ledger, after closing a run that a crash cut off."""
        await self.reload()
        if not self._in_turn and any(run.finished is None or run.lacks_end for run in self.ledger.checkpoints):
            with contextlib.suppress(UserError):
                await self.in_order(self.store.recover)
            await self.reload()

    async def _read(self) -> Ledger:
        info = self.chat.conversation.info
        terminal = TerminalSession(info.agent, info.session_id).chat
        messages = list(self.chat.conversation.messages)
        ledger = await asyncio.to_thread(self._with_terminal_turns, terminal, messages)
        for restoration in ledger.restorations:
            restoration.told |= restoration.id in self._told
        return ledger

    def _with_terminal_turns(self, terminal: str, messages: list[Message]) -> Ledger:
        """The session may have begun in the user's terminal, or gone on there."""
        record = self.chat.backend.record
        if ledger_path(terminal).exists() and record and record.path.exists():
            from loop_desktop.changes.settling import adopt

            self._surroundings.settle(terminal, None)
            adopt(self.chat.id, self.folder, terminal, messages)
        return self.store.ledger()

    def warm_up(self) -> None:
        """The first snapshot is the slow one, so it is taken while the user writes."""
        if not self._warmed and self._is_on():
            self._warmed = True
            self._in_background(self.store.snapshot)

    def in_order(self, work: Callable[[], T]) -> asyncio.Task[T]:
        async def after(earlier: asyncio.Task[object] | None) -> T:
            if earlier:
                await asyncio.wait([earlier])
            return await asyncio.to_thread(work)

        task = asyncio.ensure_future(after(self._latest_work))
        self._latest_work = task
        return task

    async def before_turn(self) -> None:
        self._first_message = len(self.chat.conversation.messages)
        self._in_turn = True
        self._commands = CommandTimes(now_ms())
        await self.reload()
        news = untold(self.ledger)
        self._telling = [done.id for done in news]
        self.chat.queue.turns.add_note(note_for_agent(news))
        await self._begin(holds_prompt=True)

    async def after_turn(self) -> None:
        if self._beginning:
            await self._beginning
        self._name_files()
        run = self.running
        self.running = None
        is_recorded = run is None or await self._finish(run)
        self._tell_of_damage()
        replies = [message for message in self._messages() if message.role is Role.ASSISTANT]
        was_command = any(source_text(message).startswith("/") for message in self._messages()[:1])
        if self._telling and not was_command and any(reply.ending is not Ending.FAILED for reply in replies):
            told = self._telling
            self._told.update(told)
            self._in_background(lambda: self.store.mark_told(told))
        self._telling = []
        self._in_turn = False
        self._mark.release()
        if is_recorded:
            with contextlib.suppress(OSError):
                self._mark.clear()
        await self.reload()

    def _is_on(self) -> bool:
        return self._settings.current.checkpoints and self.chat.workspace.exists() and not self._obstacle()

    def _obstacle(self) -> str:
        if obstacle := coverage.obstacle(self.folder):
            self._say_once(obstacle)
        return obstacle

    def _tell_of_damage(self) -> None:
        if news := news_of_damage(self.folder):
            self._say_once(news)

    async def _begin(self, *, holds_prompt: bool) -> None:
        with contextlib.suppress(OSError):
            await asyncio.to_thread(self._mark.set, self.folder)
        # An agent cannot start in a folder that is gone, and says so itself. One that has started goes on in it.
        if not self._settings.current.checkpoints or not (self.has_run or self.chat.workspace.exists()):
            return
        self._warmed = True
        self.has_run = True
        self._recorded_as = None
        run = new_checkpoint()
        started = time.monotonic()
        run.missing = self._obstacle()
        self._is_off = bool(run.missing)
        if started < self._rest_until:
            run.missing = self._failure
            if holds_prompt:
                self._require_consent(run.missing)
        if run.missing:
            self.running = run
            return
        beginning = self.in_order(self.store.begin)
        try:
            if not holds_prompt or await self.chat.queue.turns.wait_for(beginning, tr("Taking a checkpoint…")):
                run = await beginning
            else:
                run.missing = tr("It was skipped.")
                beginning.add_done_callback(self._drop)
        except UserError as error:
            run.missing = str(error)
            self._failure = run.missing
            if time.monotonic() - started > SLOW_FAILURE_SECONDS:
                self._rest_until = time.monotonic() + REST_SECONDS
            if holds_prompt:
                self._require_consent(run.missing)
        self._tell_of_damage()
        run.overlapped = await self.terminal_agent() is not None
        run.uncertain = any(from_calls.calls_in(self._messages()))
        if run.before:
            self._writes = WriteLog(self.folder)
        self.running = run

    def _require_consent(self, cause: str) -> None:
        """Refuse the prompt unless the user lets it go without a checkpoint. They are asked once."""
        turns = self.chat.queue.turns
        case = (self.folder, cause)
        if case in self._surroundings.accepted:
            return
        if turns.waived is None:
            self._surroundings.accepted.add(case)
            text = tr(
                "{reason} You would not be able to undo this turn. Send your prompt again to continue without"
                " a checkpoint.",
                reason=cause,
            )
            raise UserError(text)
        text = tr("{reason} If you send your prompt anyway, its changes cannot be undone.", reason=cause)
        turns.hold_for(Objection("checkpoint", tr("Send without a checkpoint?"), text, tr("Send")))
        self._surroundings.accepted.add(case)

    def _drop(self, beginning: asyncio.Task[Checkpoint]) -> None:
        if not beginning.cancelled() and not beginning.exception():
            self._in_background(lambda: self.store.record(beginning.result()))

    async def _finish(self, run: Checkpoint) -> bool:
        """Return whether the run's end is in the ledger."""
        self._commands.notice(from_calls.calls_in(self._messages()), now_ms())
        commands = self._commands
        ended = now_ms()
        run.commands = commands.spans(ended)
        writes = self._writes.stop() if self._writes else {}
        self._writes = None
        if self._is_off and not run.commands:
            # The calls say all that changed, so the turn needs no remark.
            run.prompts = ()
        edits = from_calls.edits_in(self._messages())
        run.overlapped |= await self.terminal_agent(since=run.started) is not None

        def finish() -> None:
            by_others = {path for path, times in writes.items() if commands.any_idle(times, ended)}
            self.store.finish(run, from_calls.by_file(self.folder, edits), by_others)

        finishing = self.in_order(finish)
        finishing.add_done_callback(self._finished)
        if not run.before:
            return True
        if not await self.chat.queue.turns.wait_for(finishing, tr("Taking a checkpoint…")):
            run.uncertain = True
            return True
        return finishing.exception() is None

    def _finished(self, finishing: asyncio.Task[None]) -> None:
        if finishing.cancelled():
            return
        if error := finishing.exception():
            self._say_once(tr("This turn has no checkpoint. {reason}", reason=error))
        self._reloading = asyncio.ensure_future(self.reload())

    def _note_event(self, event: Event) -> None:
        self._event = event

    def _touched_calls(self, change: Change) -> Iterable[ToolCall]:
        """A reply can hold thousands of calls, of which an event mostly touches one or none."""
        conversation = self.chat.conversation
        event = self._event
        if isinstance(event, Extend):
            return ()
        if isinstance(event, PutCall) and (call := conversation.call(event.key, event.call.id)):
            return (call, *call.child_calls) if change.messages else ()
        return from_calls.calls_in(filter(None, map(conversation.message, change.messages)))

    def _follow(self, change: Change) -> None:
        conversation = self.chat.conversation
        if conversation.run.activity is not Activity.PROMPT:
            return
        if not self._in_turn:
            # The agent has started a turn by itself.
            self._in_turn = True
            self._first_message = len(conversation.messages)
            self._commands = CommandTimes(now_ms())
            self._beginning = asyncio.ensure_future(self._begin(holds_prompt=False))
        self._commands.notice(self._touched_calls(change), now_ms())
        self._commands.notice_jobs(now_ms(), has_jobs=bool(conversation.background.jobs))
        self._commands.notice_wait(now_ms(), is_waiting=conversation.is_waiting)
        if self.running and not self.running.prompts:
            self._name_files(ran=True)
        elif change.messages and not self._naming:
            self._naming = asyncio.get_running_loop().call_later(NAMING_SECONDS, self._name_files)

    def _messages(self) -> list[Message]:
        return self.chat.conversation.messages[self._first_message :]

    def _name_files(self, *, ran: bool = False) -> None:
        """Keep the run's prompts and named files in the ledger as it goes, for the sake of a crash."""
        if self._naming:
            self._naming.cancel()
            self._naming = None
        run = self.running
        messages = self._messages()
        if run is None or not (ran or run.prompts or messages):
            return
        prompts = tuple(message.key for message in messages if message.role is Role.USER) or self._latest_prompt()
        names = from_calls.names_in(messages)
        if (prompts, names) == self._recorded_as:
            return
        self._recorded_as = (prompts, names)
        run.prompts = prompts

        def record() -> None:
            run.named = from_calls.within(self.folder, names)
            self.store.record(copy(run))

        self._in_background(record)

    def _latest_prompt(self) -> tuple[str, ...]:
        prompts = (message for message in reversed(self.chat.conversation.messages) if message.role is Role.USER)
        return next(((prompt.key,) for prompt in prompts), ())

    def _in_background(self, work: Callable[[], object]) -> None:
        """A failure here shows with the next snapshot that somebody waits for."""

        def quietly() -> None:
            with contextlib.suppress(UserError):
                work()

        self.in_order(quietly)
