"""Runs in the user's own terminal, as their agents' hooks open and close them. Their starts and ends do not pair."""

from collections.abc import Mapping
from typing import NamedTuple

from loop_desktop.changes.authorship import Evidence
from loop_desktop.changes.checkpoints import close_cut_off_runs, close_run, new_checkpoint, offer_stand_ins
from loop_desktop.changes.ledger import (
    VERSION,
    Checkpoint,
    DamagedLedger,
    Hooked,
    Ledger,
    TerminalSession,
    ledger_path,
    load_ledger,
    reference,
    unsettled_mark,
)
from loop_desktop.changes.repair import can_read
from loop_desktop.changes.store import Store, set_aside
from loop_desktop.host.language import translatable

LONGEST_SEQUEL_MS = 300_000
"""Work in the background that goes on for longer may well hold the user's own edits."""
_ELSEWHERE = translatable("The session was resumed in another folder.")


class Capture(NamedTuple):
    """What came of a hook's snapshot."""

    time: int
    """When the hook was called."""
    snapshot: str = ""
    missing: str = ""
    """Why the snapshot failed, or is not to be trusted."""


class TerminalRuns:
    """One session's runs. It is valid while its store is."""

    def __init__(self, store: Store, terminal: TerminalSession) -> None:
        self._store = store
        try:
            ledger = load_ledger(terminal.chat)
        except DamagedLedger:
            set_aside(store.folder, ledger_path(terminal.chat))
            ledger = None
        self.ledger = ledger or Ledger(VERSION, terminal.chat, str(store.folder))
        if terminal.transcript or not self.ledger.terminal:
            self.ledger.terminal = terminal

    @property
    def latest(self) -> Checkpoint | None:
        return self.ledger.checkpoints[-1] if self.ledger.checkpoints else None

    def open_at(self, time: int) -> Checkpoint | None:
        """Return the run that has not ended. A hook that was held up must not end one that began after it."""
        run = self.latest
        return run if run and run.finished is None and run.started <= time else None

    def begin(self, capture: Capture, hooked: Hooked) -> None:
        """Open a run for a prompt, unless that was sent into the running turn."""
        run = self.open_at(capture.time)
        if run and run.hooked and hooked.turn and run.hooked.turn == hooked.turn:
            run.hooked.has_queue = True
            self.save()
            return
        if self.ledger.folder != str(self._store.folder):
            capture = Capture(capture.time, missing=_ELSEWHERE)
        if run and run.hooked:
            run.hooked.has_queue = False
            self.close(run, capture, is_late=True)
        elif hooked.is_sequel:
            self.add_sequel(capture)
        hooked.is_sequel = False
        opened = self._open(capture.time, "" if capture.missing else capture.snapshot, hooked)
        opened.missing = capture.missing
        self.save()
        if capture.snapshot:
            close_cut_off_runs(self._store, capture.snapshot)
            offer_stand_ins(self._store, capture.snapshot, self.ledger.chat)

    def begin_wait(self, time: int) -> bool:
        """Return whether a run with a checkpoint has thereby begun to wait."""
        run = self.open_at(time)
        if run is None or run.hooked is None or run.hooked.waiting_since:
            return False
        run.hooked.waiting_since = time
        self.save()
        return bool(run.before)

    def note_writes(self, asked: int, written: Mapping[str, int]) -> None:
        """Record changes to files since a permission was asked for. The run may have ended meanwhile."""
        runs = [run for run in self.ledger.checkpoints if run.started <= asked]
        if runs and runs[-1].hooked and not runs[-1].hooked.is_settled:
            runs[-1].hooked.writes += tuple(written.items())
            self.save()

    def end_wait(self, time: int) -> None:
        hooked = self.latest.hooked if self.latest else None
        if hooked and hooked.waiting_since:
            hooked.waits += ((hooked.waiting_since, time),)
            hooked.waiting_since = 0
            self.save()

    def close(self, run: Checkpoint, capture: Capture, *, is_late: bool) -> None:
        """End a run. Without a snapshot, a later one stands in."""
        assert run.hooked
        run.finished = capture.time
        run.hooked.is_late = is_late
        if self.ledger.folder != str(self._store.folder):
            run.missing = run.missing or _ELSEWHERE
        elif run.before and not can_read(self._store, run.before):
            run.before = ""
            run.missing = translatable("It was damaged.")
        elif run.before and capture.snapshot:
            close_run(self._store, self.ledger.chat, run, capture.snapshot, Evidence())
            # The agent's next turn may have begun before a snapshot that ran out of time was done.
            run.uncertain |= bool(capture.missing)
        elif run.before:
            run.missing = capture.missing
        if run.hooked.has_queue and run.after and not run.hooked.was_quit:
            self._open(capture.time, run.after, Hooked(process=run.hooked.process, is_guess=True))

    def add_sequel(self, capture: Capture) -> None:
        """Give the latest turn what its sub-agent or its command has done since it ended."""
        earlier = self.latest
        if earlier and earlier.hooked and earlier.after:
            hooked = Hooked(earlier.hooked.text, has_sub_agents=earlier.hooked.has_sub_agents, is_sequel=True)
            run = self._open(earlier.after_time, earlier.after, hooked)
            run.uncertain = capture.time - run.started > LONGEST_SEQUEL_MS
            self.close(run, capture, is_late=False)

    def save(self) -> None:
        mark = unsettled_mark(self.ledger.chat)
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
        self.ledger.save()

    def _open(self, started: int, before: str, hooked: Hooked) -> Checkpoint:
        run = new_checkpoint()
        run.started = started
        run.before = before
        run.hooked = hooked
        if before:
            self._store.keep(reference(self.ledger.chat, run, "before"), before)
        self.ledger.checkpoints.append(run)
        return run
