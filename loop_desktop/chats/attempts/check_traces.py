"""Taking back what a check writes in an attempt's worktree, also if our process is killed while it runs."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from loop_desktop.changes.authorship import SLACK_MS, change_times
from loop_desktop.changes.ledger import ledger_of
from loop_desktop.changes.plans import UndoPlan, mark_obstructed, take_back
from loop_desktop.changes.snapshots import take_snapshot
from loop_desktop.changes.store import opened
from loop_desktop.changes.undo import carry_out
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.attempts import Attempt, attempts_folder

TOUCH_SECONDS = 1
_BEFORE = "refs/shared/before-check"


@contextlib.asynccontextmanager
async def leaving_no_trace(attempt: Attempt) -> AsyncIterator[None]:
    """What is written in the worktree meanwhile is taken back at the end, but for ignored files."""

    async def keep_touching() -> None:
        while True:
            await asyncio.sleep(TOUCH_SECONDS)
            await asyncio.to_thread(_touch_mark, attempt)

    await asyncio.to_thread(_begin, attempt)
    touching = asyncio.create_task(keep_touching())
    try:
        yield
    finally:
        touching.cancel()
        await asyncio.to_thread(_take_back, attempt, None)


def take_back_after_kill(attempt: Attempt) -> None:
    """Files that have changed since the kill are the user's, and stay."""
    with contextlib.suppress(OSError, UserError):
        killed = _mark_of(attempt).stat().st_mtime_ns // 1_000_000
        _take_back(attempt, killed + TOUCH_SECONDS * 1000 + SLACK_MS)


def _mark_of(attempt: Attempt) -> Path:
    """Return the file whose time says when the check was last known to run."""
    return attempts_folder() / f"{attempt.chat}.checking"


def _touch_mark(attempt: Attempt) -> None:
    with contextlib.suppress(OSError):
        _mark_of(attempt).touch()


def _begin(attempt: Attempt) -> None:
    with opened(Path(attempt.folder)) as store:
        store.keep(_BEFORE, take_snapshot(store))
    _touch_mark(attempt)


def _take_back(attempt: Attempt, until: int | None) -> None:
    folder = Path(attempt.folder)
    with opened(folder) as store:
        steps = store.steps(_BEFORE, take_snapshot(store, closing=True))
        times = change_times(folder, (step.path for step in steps))
        plan = UndoPlan("discard")
        for step in steps:
            if until is None or times.get(step.path, 0) <= until:
                take_back(store, plan, step)
        mark_obstructed(store, plan.listed)
        if chosen := {file.path for file in plan.listed if not file.conflict}:
            carry_out(store, ledger_of(f"check-{attempt.chat}", folder), plan, chosen, "")
        store.let_go([_BEFORE])
    _mark_of(attempt).unlink(missing_ok=True)
