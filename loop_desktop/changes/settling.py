"""Joining the runs that hooks recorded to their transcript: their prompts, their ends, and whose each change is."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.changes import from_calls
from loop_desktop.changes.authorship import SLACK_MS, Authorship, Evidence
from loop_desktop.changes.checkpoints import close_run
from loop_desktop.changes.comparing import comparison_of
from loop_desktop.changes.ledger import (
    Checkpoint,
    Hooked,
    Ledger,
    all_ledgers,
    ledger_of,
    load_ledger,
    reference,
    unsettled_mark,
)
from loop_desktop.changes.runs import at_work, overlap
from loop_desktop.changes.snapshots import take_snapshot
from loop_desktop.changes.store import Store, opened
from loop_desktop.changes.terminal_reading import (
    LONGEST_PAUSE_MS,
    Stretch,
    command_spans,
    stretch_of,
    unanswered_prompt,
)
from loop_desktop.changes.terminal_runs import Capture, TerminalRuns
from loop_desktop.conversation.changes import Doubt
from loop_desktop.conversation.messages import Message, Role
from loop_desktop.host.clock import now_ms
from loop_desktop.host.offspring import is_alive

SAVING_MS = 5000
"""An agent may save the end of a turn a little after its hook."""
_NEVER = 1 << 62

WorkedBetween = Callable[[int, int], bool]
"""Tells whether an agent without checkpoints worked in the folder between two times."""


def is_unsettled(run: Checkpoint) -> bool:
    return bool(run.hooked and not run.hooked.is_settled)


def is_over(run: Checkpoint, stretch: Stretch) -> bool:
    """Tell whether a run has ended, whether or not a hook has said so."""
    assert run.hooked
    if run.finished is not None or stretch.was_cut_short or not is_alive(run.hooked.process):
        return True
    is_quiet = now_ms() - max(stretch.last_time, run.started) > LONGEST_PAUSE_MS
    return (stretch.is_answered and not run.before) or (is_quiet and (stretch.is_answered or not stretch.messages))


def find_ends(ledger: Ledger, messages: Sequence[Message]) -> None:
    """Close the runs that were interrupted, and give each that has ended its prompts, commands and true end."""
    assert ledger.terminal
    with opened(Path(ledger.folder)) as store:
        runs = TerminalRuns(store, ledger.terminal)
        # Closing one can open another.
        for run in runs.ledger.checkpoints:
            if is_unsettled(run):
                _find_end(store, runs, run, messages)
        if runs.ledger != ledger:
            runs.ledger.save()


def judge(ledger: Ledger, messages: Sequence[Message], worked_between: WorkedBetween) -> None:
    """Settle the runs whose ends are known. Those of other chats in the folder should be known by now too."""
    with opened(Path(ledger.folder)) as store:
        ledger = ledger_of(ledger.chat, store.folder)
        ready = [run for run in ledger.checkpoints if is_unsettled(run) and run.commands is not None]
        for run in ready:
            _judge(store, ledger, run, messages, worked_between)
        if idle := [run for run in ready if not run.prompts]:
            ledger.checkpoints = [run for run in ledger.checkpoints if run not in idle]
        if ready:
            ledger.save()
            store.let_go([reference(ledger.chat, run, side) for run in idle for side in ("before", "after")])
        if not any(map(is_unsettled, ledger.checkpoints)):
            unsettled_mark(ledger.chat).unlink(missing_ok=True)


def follow_keys(ledger: Ledger, messages: Sequence[Message]) -> None:
    """Keep the runs with their prompts when the agent has rewritten its record, and so changed their keys."""
    if any(_keys_in(run, messages) != run.prompts for run in ledger.checkpoints):
        with opened(Path(ledger.folder)) as store:
            ledger = ledger_of(ledger.chat, store.folder)
            renamed: dict[str, str] = {}
            for run in ledger.checkpoints:
                keys = _keys_in(run, messages)
                renamed.update(zip(run.prompts, keys, strict=True))
                run.prompts = keys
            for done in ledger.restorations:
                done.prompt = renamed.get(done.prompt, done.prompt)
            ledger.save()


def adopt(chat: str, folder: Path, terminal_chat: str, messages: Sequence[Message]) -> None:
    """Move to a driven chat's ledger the turns of its session that were made in a terminal, once it shows them."""
    keys = {message.time: message.key for message in messages if message.role is Role.USER}

    def adoptable(theirs: Ledger | None) -> list[Checkpoint]:
        runs = theirs.checkpoints if theirs and theirs.folder == str(folder) else []
        return [run for run in runs if _prompt_times(run) and keys.keys() >= set(_prompt_times(run))]

    if not adoptable(load_ledger(terminal_chat)):
        return
    with opened(folder) as store:
        ours = ledger_of(chat, folder)
        theirs = ledger_of(terminal_chat, folder)
        moving = adoptable(theirs)
        renamed: dict[str, str] = {}
        for run in moving:
            renamed.update(zip(run.prompts, map(keys.__getitem__, _prompt_times(run)), strict=True))
            for side, snapshot in (("before", run.before), ("after", run.after)):
                if snapshot:
                    store.keep(reference(chat, run, side), snapshot)
        ids = {run.id for run in moving}
        known = {run.id for run in ours.checkpoints}
        new = [replace(run, prompts=tuple(map(renamed.__getitem__, run.prompts))) for run in moving]
        ours.checkpoints += [run for run in new if run.id not in known]
        ours.checkpoints.sort(key=lambda run: run.started)
        undos = [done for done in theirs.restorations if done.prompt in renamed or ids & done.undoes.keys()]
        held = {done.id for done in ours.restorations}
        ours.restorations += [
            replace(done, prompt=renamed.get(done.prompt, "")) for done in undos if done.id not in held
        ]
        ours.save()
        theirs.checkpoints = [run for run in theirs.checkpoints if run.id not in ids]
        theirs.restorations = [done for done in theirs.restorations if done not in undos]
        theirs.save()
        store.let_go([reference(terminal_chat, run, side) for run in moving for side in ("before", "after")])


def _prompt_times(run: Checkpoint) -> tuple[int, ...]:
    return run.hooked.prompt_times if run.hooked and run.hooked.is_settled else ()


def _keys_in(run: Checkpoint, messages: Sequence[Message]) -> tuple[str, ...]:
    """A prompt that is gone gets a key that no message has."""
    if not _prompt_times(run):
        return run.prompts
    keys = []
    for key, time in zip(run.prompts, _prompt_times(run), strict=True):
        # A saved message's key is mostly its place.
        likely = messages[int(key) : int(key) + 1] if key.isdigit() else ()
        found = [message.key for message in likely if message.time == time and message.key == key]
        found = found or [message.key for message in messages if message.time == time and message.role is Role.USER]
        keys.append(key if key in found else next(iter(found), f"gone:{time}"))
    return tuple(keys)


def _find_end(store: Store, runs: TerminalRuns, run: Checkpoint, messages: Sequence[Message]) -> None:
    hooked = run.hooked
    assert hooked
    stretch = stretch_of(run, messages)
    if run.commands is not None or not is_over(run, stretch):
        return
    if run.finished is None:
        snapshot = take_snapshot(store, closing=True) if run.before else ""
        runs.close(run, Capture(now_ms(), snapshot), is_late=True)
    elif not (stretch.is_answered or hooked.is_late or hooked.is_sequel) and now_ms() - run.finished < SAVING_MS:
        return
    if not stretch.messages and not (hooked.is_guess or hooked.is_sequel):
        stretch = unanswered_prompt(run, messages, SAVING_MS)
    if run.lacks_end:
        close_run(store, runs.ledger.chat, run, take_snapshot(store, closing=True), Evidence())
        run.closed = now_ms()
    elif hooked.is_late:
        run.closed = run.after_time
        run.finished = _true_end(run, stretch)
    _choose_end(store, runs.ledger.chat, run, hooked)
    finished = run.finished or run.started
    has_work = stretch.messages or (hooked.is_sequel and run.files)
    prompts = stretch.prompts if has_work else []
    run.prompts = tuple(prompt.key for prompt in prompts)
    hooked.prompt_times = tuple(prompt.time or 0 for prompt in prompts)
    run.named = from_calls.within(store.folder, from_calls.names_in(stretch.messages))
    run.commands = tuple(command_spans(stretch, run.started, finished))
    if hooked.is_sequel or (not prompts and run.files and not (hooked.is_late or hooked.is_guess)):
        # Without a transcript, as when the agent was told to save none, only History can show it.
        run.commands = ((run.started, finished),)
        run.prompts = run.prompts or (f"gone:{run.started}",) * bool(run.files)


def _true_end(run: Checkpoint, stretch: Stretch) -> int:
    assert run.hooked
    closed = run.after_time
    last = max(stretch.last_time, run.started)
    if stretch.was_cut_short or stretch.is_answered:
        return min(last, closed)
    if run.hooked.was_quit and closed - last < LONGEST_PAUSE_MS:
        return closed
    # The transcript breaks off at a call, which may have begun to write.
    return min(last + SLACK_MS, closed)


def _choose_end(store: Store, chat: str, run: Checkpoint, hooked: Hooked) -> None:
    """Take the stand-in if it was made after the run's true end."""
    stand_in = hooked.stand_in
    if stand_in is None or stand_in.hooked is None:
        return
    if run.is_whole and (run.finished or 0) <= stand_in.after_time:
        store.keep(reference(chat, run, "after"), stand_in.after)
        run.after = stand_in.after
        run.closed = stand_in.after_time
        run.files = stand_in.files
        run.left_out = stand_in.left_out
        run.head_moved = stand_in.head_moved
        hooked.times = stand_in.hooked.times
    store.let_go([reference(chat, stand_in, "after")])
    hooked.stand_in = None


def _judge(
    store: Store, ledger: Ledger, run: Checkpoint, messages: Sequence[Message], worked_between: WorkedBetween
) -> None:
    hooked = run.hooked
    assert hooked
    if run.is_whole and run.prompts:
        others = list(_runs_beside(store.folder, ledger.chat, run))
        run.overlapped = bool(others) or (bool(run.files) and worked_between(run.started, run.finished or 0))
        edits = from_calls.by_file(store.folder, from_calls.edits_in(stretch_of(run, messages).messages))
        named = [path for paths in others for path in paths]
        comparison = comparison_of(store, run)
        authorship = Authorship(store, run, comparison, Evidence(edits, named, bool(run.closed), hooked.times))
        # Only the files as they were could tell this.
        only_copies = {file.path for file in run.files if file.doubt is Doubt.ONLY_COPY}
        judged = map(authorship.judge, comparison.differences())
        run.files = tuple(replace(file, doubt=Doubt.ONLY_COPY) if file.path in only_copies else file for file in judged)
        searched = run.left_out if run.commands else ()
        run.left_out = tuple(dict.fromkeys((*searched, *comparison.left_out(run.named, None))))
    hooked.times = {}
    hooked.writes = ()
    hooked.is_settled = True


def _runs_beside(folder: Path, chat: str, run: Checkpoint) -> Iterator[list[str]]:
    """Yield the files named by each run of another chat that worked in or around the folder at the same time."""
    working = at_work(folder)
    open_ones = [*working, *(mark.name for mark in unsettled_mark(chat).parent.glob("terminal-*"))]
    ledgers = [*all_ledgers(run.started - SLACK_MS), *(each for name in open_ones for each in all_ledgers(0, name))]
    for ledger in ledgers:
        if ledger.chat == chat or not overlap(folder, Path(ledger.folder)):
            continue
        for other in ledger.checkpoints:
            if other.started < (run.finished or 0) and _end_of(other, is_working=ledger.chat in working) > run.started:
                files = (Path(ledger.folder, path) for path in other.named)
                yield [file.relative_to(folder).as_posix() for file in files if file.is_relative_to(folder)]


def _end_of(run: Checkpoint, *, is_working: bool) -> int:
    if run.hooked and run.hooked.is_guess and not run.prompts:
        return 0
    if run.finished is None:
        return _NEVER if is_working or run.hooked else 0
    return 0 if run.uncertain and not run.hooked else run.finished
