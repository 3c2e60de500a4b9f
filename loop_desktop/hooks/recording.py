"""What a hook does. Whatever its snapshot does not need is imported after the agent has been let go."""

import contextlib
import json
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from loop_desktop.changes import coverage
from loop_desktop.changes.repair import check_once_a_boot
from loop_desktop.changes.snapshots import take_snapshot
from loop_desktop.changes.store import Store, opened
from loop_desktop.hooks import events, waiting
from loop_desktop.hooks.caller import Caller
from loop_desktop.hooks.events import HookEvent
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import hooks_folder
from loop_desktop.host.language import translatable
from loop_desktop.host.settings import Settings, SettingsStore

if TYPE_CHECKING:
    from loop_desktop.changes.ledger import TerminalSession

REST_SECONDS = 300
"""After a snapshot has failed slowly, prompts do not wait for another for this long."""
UPKEEP_SECONDS = 24 * 60 * 60
MOST_WRITES = 200
"""More files than this in one wait are a command's work."""
OUT_OF_TIME = translatable("Its snapshot ran out of time.")


def record(agent: str, kind: str, payload: bytes, caller: Caller) -> HookEvent | None:
    """Return the event if it has begun a wait, which `follow_wait` is then to follow."""
    event = events.event_of(agent, kind, json.loads(payload))
    if event is None:
        return None
    if event.kind == events.ASK:
        waiting.note(event.agent, event.session, caller.process)
    elif event.kind not in (events.SUB_AGENT, events.SUB_AGENT_END):
        was_waiting = waiting.clear(event.agent, event.session)
        if event.kind == events.GO_ON and not was_waiting:
            return None
    settings = SettingsStore().current
    folder = Path(event.folder)
    if not settings.checkpoints or coverage.obstacle(folder):
        return None
    if event.kind == events.OPEN:
        caller.release()
        _warm_up(folder)
    elif event.kind == events.START:
        _start(event, caller)
    elif event.kind in (events.ASK, events.GO_ON):
        return _note_wait(event, caller)
    else:
        _end(event, caller)
        caller.release()
        _tidy_if_due(settings)
    return None


def follow_wait(event: HookEvent, caller: Caller) -> None:
    """Note what changes until the agent goes on. No hook comes between the user's answer and the command."""
    caller.release()
    from loop_desktop.changes.terminal_runs import TerminalRuns
    from loop_desktop.changes.write_times import writes_in
    from loop_desktop.host.offspring import is_alive

    def is_over() -> bool:
        return not (waiting.is_noted(event.agent, event.session) and is_alive(caller.process))

    seen: set[str] = set()
    for written in writes_in(Path(event.folder), is_over):
        first = {path: time for path, time in written.items() if path not in seen}
        seen.update(first)
        if len(seen) > MOST_WRITES:
            return
        if first:
            with opened(Path(event.folder)) as store:
                TerminalRuns(store, _session_of(event)).note_writes(caller.time, first)


def _warm_up(folder: Path) -> None:
    """The first snapshot is the slow one, so it is taken while the user writes."""
    with opened(folder) as store:
        if not (store.path / "index").exists():
            take_snapshot(store)


def _start(event: HookEvent, caller: Caller) -> None:
    with opened(Path(event.folder)) as store:
        snapshot, missing = _snapshot(store, caller, closing=False)
        from loop_desktop.changes.ledger import Hooked
        from loop_desktop.changes.terminal_runs import Capture, TerminalRuns

        if not _is_driven(event):
            hooked = Hooked(event.text, event.turn, caller.process, is_sequel=event.is_sequel)
            TerminalRuns(store, _session_of(event)).begin(Capture(caller.time, snapshot, missing), hooked)


def _note_wait(event: HookEvent, caller: Caller) -> HookEvent | None:
    """The agent is kept until this is written, so that the end of a wait cannot overtake its start."""
    from loop_desktop.changes.terminal_runs import TerminalRuns

    with opened(Path(event.folder)) as store:
        runs = TerminalRuns(store, _session_of(event))
        if event.kind == events.GO_ON:
            runs.end_wait(caller.time - event.work_ms)
        elif runs.begin_wait(caller.time):
            return event
    return None


def _end(event: HookEvent, caller: Caller) -> None:
    from loop_desktop.changes.terminal_runs import Capture, TerminalRuns

    with opened(Path(event.folder)) as store:
        runs = TerminalRuns(store, _session_of(event))
        run = runs.open_at(caller.time)
        latest = runs.latest
        if latest is None or latest.hooked is None:
            return
        latest.hooked.has_sub_agents |= event.has_sub_agents or event.kind == events.SUB_AGENT
        if event.kind == events.SUB_AGENT_END and latest.finished and latest.hooked.has_sub_agents and latest.after:
            runs.add_sequel(Capture(caller.time, *_snapshot(store, caller, closing=True)))
        elif run and event.kind in (events.END, events.QUIT):
            latest.hooked.was_quit = event.kind == events.QUIT
            if event.kind == events.END:
                runs.end_wait(caller.time - event.work_ms)
            is_here = run.before and runs.ledger.folder == str(store.folder)
            capture = Capture(caller.time, *_snapshot(store, caller, closing=True)) if is_here else Capture(caller.time)
            runs.close(run, capture, is_late=event.kind == events.QUIT)
        elif event.kind != events.SUB_AGENT:
            return
        runs.save()


def _snapshot(store: Store, caller: Caller, *, closing: bool) -> tuple[str, str]:
    """Return the snapshot, and why it failed or is not to be trusted. Either way, the agent has been let go."""
    rest = store.path / "resting"
    with contextlib.suppress(OSError):
        if not closing and time.time() - rest.stat().st_mtime < REST_SECONDS:
            caller.release()
            return "", rest.read_text("utf-8")
    try:
        check_once_a_boot(store)
        snapshot = take_snapshot(store, closing=closing, captured=caller.release)
    except UserError as error:
        caller.release()
        if not caller.was_kept:
            rest.write_text(str(error), "utf-8")
        return "", str(error)
    return snapshot, "" if caller.was_kept else OUT_OF_TIME


def _session_of(event: HookEvent) -> "TerminalSession":
    from loop_desktop.changes.ledger import TerminalSession

    return TerminalSession(events.AGENT_NAMES[event.agent], event.session, event.transcript)


def _is_driven(event: HookEvent) -> bool:
    """An agent's shared background service calls hooks without the variable that marks the agents that we start."""
    from loop_desktop.changes.runs import at_work

    for chat in at_work(Path(event.folder)):
        from loop_desktop.backends.acp.journal import describe_journal
        from loop_desktop.backends.acp.journal_files import journal_path

        journal = describe_journal(journal_path(chat))
        if journal and journal.session_id == event.session:
            return True
    return False


def _tidy_if_due(settings: Settings) -> None:
    """The expiry and the quota hold for someone who never opens the window, too."""
    stamp = hooks_folder() / "tidied"
    is_due = stamp.exists() and time.time() - stamp.stat().st_mtime > UPKEEP_SECONDS
    if is_due or not stamp.exists():
        stamp.touch()
    if is_due:
        from loop_desktop.changes.upkeep import tidy

        if sys.platform != "win32":
            os.nice(10)
        tidy(settings.checkpoint_days, settings.checkpoint_megabytes * coverage.MEBIBYTE)
