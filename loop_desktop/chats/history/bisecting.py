"""One search for the turn that broke a check. It blames a turn only after it has confirmed that."""

import asyncio
import re
from collections.abc import Callable, Collection, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.changes.authorship import doubt_of
from loop_desktop.changes.differences import ABSENT, Version
from loop_desktop.changes.folder_history import Step, runs_of
from loop_desktop.changes.scratch import ScratchCopy
from loop_desktop.changes.store import opened
from loop_desktop.changes.worktrees.making import files_of
from loop_desktop.chats.history.openings import Openings
from loop_desktop.chats.history.real_folder import RealFolderWatch
from loop_desktop.chats.history.searching import MOST_CONFIRMATIONS, first_failing, most_runs
from loop_desktop.conversation.changes import Doubt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.library.history import HistoryRow
from loop_desktop.timeline.days import iso_minute
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.workspace.checks import CommandOutput, run_check

T = TypeVar("T")
_NOT_FOUND = 127
_SURELY_OWN = (None, Doubt.IGNORED, Doubt.PERMISSIONS, Doubt.ONLY_COPY, Doubt.SUBMODULE)
_DEPENDENCY_LISTS = re.compile(
    r"(.*/)?(package(-lock)?\.json|pnpm-lock\.yaml|pyproject\.toml|setup\.(py|cfg)|[^/]*requirements[^/]*\.(txt|in)"
    r"|[^/]*\.lockb?|go\.(mod|sum)|Cargo\.toml|Gemfile|Pipfile|composer\.json|mix\.exs|pom\.xml|build\.gradle(\.kts)?)"
)
"""When one of these differs between two checkpoints, the set-up command runs again."""
_READ_BY_TOOLS = re.compile(r"(.*/)?(\.gitignore|\.gitattributes|[^/]*\.egg-info/.*)")


class Outcome(StrEnum):
    RUNNING = "running"
    FOUND = "found"
    UNCLEAR = "unclear"
    """It cannot tell, and says why."""
    STOPPED = "stopped"


class Trial(Struct, frozen=True):
    """One run of the check, or of the set-up command."""

    title: str
    row: str = ""
    """The id of the row of History just after which it ran, if any."""
    is_set_up: bool = False
    passed: bool | None = None
    """None until it has ended."""


class Progress(Struct, frozen=True):
    check: str = ""
    outcome: Outcome = Outcome.RUNNING
    trials: tuple[Trial, ...] = ()
    most_runs: int = 0
    words: str = ""
    """Why it cannot tell, or else whether the check may have other breaks."""
    culprit: HistoryRow | None = None
    is_first: bool | None = None
    """Whether the check fails at no earlier checkpoint. None where the runs cannot tell."""
    failure: int = -1
    """Which trial's output shows the failure."""

    @property
    def runs(self) -> int:
        return sum(not trial.is_set_up for trial in self.trials)


class _State(NamedTuple):
    snapshot: str
    title: str
    row: str = ""
    replaced: Mapping[str, Version] = {}


class Bisection:
    """`changed` is called whenever `progress` or the latest of `outputs` has."""

    def __init__(self, folder: Path, check: str, changed: Callable[[], object]) -> None:
        self.progress = Progress(check)
        self.outputs: list[CommandOutput] = []
        """One for each trial."""
        self._folder = folder
        self._changed = changed
        self._environment: Mapping[str, str] = {}
        self._varying: Collection[str] = ()
        """The files that differ between checkpoints, the latest first. Any other is the same in the real folder."""
        self._opened: dict[str, list[set[str]]] = {}
        """By snapshot, which of those were opened in the real folder during each run."""

    async def run(self, rows_of: Callable[[], list[HistoryRow]], environment: Callable[[], Mapping[str, str]]) -> None:
        """Search until `progress` has an outcome. Both arguments are called in a thread."""
        try:
            steps = await _to_its_end(lambda: _steps_in(rows_of()))
            self._environment = await _to_its_end(environment)
            self._copy = await _to_its_end(lambda: ScratchCopy(self._folder))
            self._watch = RealFolderWatch(self._copy)
            try:
                culprit = await self._search(steps)
            finally:
                await _to_its_end(self._copy.remove)
            self._report(outcome=Outcome.FOUND, culprit=culprit)
        except UserError as error:
            self._report(outcome=Outcome.UNCLEAR, words=str(error))
        finally:
            if self.progress.outcome is Outcome.RUNNING:
                self._report(outcome=Outcome.STOPPED)

    async def _search(self, steps: list[tuple[HistoryRow, Step]]) -> HistoryRow:
        if not steps:
            raise UserError(tr("No turn in this folder has a checkpoint that changed files, so there is none to try."))
        if path := await _to_its_end(lambda: self._watch.named_in(self.progress.check)):
            raise UserError(
                tr("The check names {path}, so it would not run on the copy. Use a relative path.", path=path)
            )
        first = min((step for _, step in steps), key=lambda step: step.started)
        states = [_State(first.before, tr("At the oldest checkpoint"))]
        states += [_State(step.after, tr("After {row}", row=row_name(row)), row.id) for row, step in steps]
        self._report(most_runs=most_runs(len(steps)))
        paths = (path for row, _ in reversed(steps) for path in row.files)
        self._varying = dict.fromkeys(path for path in paths if not _READ_BY_TOOLS.fullmatch(path))
        now = states[-1]._replace(title=tr("As the files are now"))
        if await self._passes(now):
            raise UserError(tr("The check passes now, on a copy of the project. If it fails for you, it may be flaky."))
        passed = {len(steps): False}

        async def passes(state: int) -> bool:
            passed[state] = await self._passes(states[state])
            return passed[state]

        found = await first_failing(len(steps), passes)
        if found is None:
            if self._opened[now.snapshot][0] and await self._passes(now):
                raise UserError(_flaky())
            raise UserError(await _to_its_end(lambda: self._never_passed(now.snapshot, len(passed))))
        row, step = steps[found - 1]
        await self._confirm(row, step, states[found])
        if row.is_mixed:
            words = tr(
                "It broke before {time}, among changes that include a turn without a checkpoint: {files}.",
                time=iso_minute(row.time),
                files=some_of(row.files),
            )
            raise UserError(words)
        self._report_other_breaks(found, passed)
        return row

    def _report_other_breaks(self, found: int, passed: Mapping[int, bool]) -> None:
        """A search by halves finds one break. Only a run at every checkpoint could rule out others."""
        earlier = [passed.get(state) for state in range(found)]
        later = [passed.get(state) for state in range(found, max(passed))]
        is_first: bool | None = None
        if False in earlier:
            is_first = False
            words = tr("It also fails at an earlier checkpoint, so this is not its first failure.")
        elif None in earlier:
            words = plural(
                earlier.count(None),
                "{n} earlier checkpoint was not tried, so this may not be its first failure.",
                "{n} earlier checkpoints were not tried, so this may not be its first failure.",
            )
        else:
            is_first = True
            words = tr("It passes at every earlier checkpoint.")
        if None in later:
            words += " " + tr("If it was mended since, a later turn broke it again.")
        self._report(words=words, is_first=is_first)

    async def _confirm(self, row: HistoryRow, step: Step, after: _State) -> None:
        """The check must pass just before the row, and fail with the changes that are surely the row's own."""
        doubted = await _to_its_end(lambda: self._doubted(step))
        unclear = _flaky()
        if doubted:
            unclear = tr(
                "It broke during {row}, but someone else may have made these changes meanwhile: {files}.",
                row=row_name(row),
                files=some_of(tuple(doubted)),
            )
            after = after._replace(
                title=tr("With only the changes of {row}", row=row_name(row)), row="", replaced=doubted
            )
        before = _State(step.before, tr("Just before {row}", row=row_name(row)))
        for number in range(min(MOST_CONFIRMATIONS, self.progress.most_runs - self.progress.runs)):
            should_pass = bool(number % 2)
            if await self._passes(before if should_pass else after) != should_pass:
                raise UserError(unclear)

    def _doubted(self, step: Step) -> dict[str, Version]:
        """Return, as they were before it, the files of a step whose changes may be someone else's."""
        with opened(self._folder) as store:
            runs = runs_of(store, [step])
            files = (file for run in runs for file in run.files if doubt_of(run, file) not in _SURELY_OWN)
            paths = [path for file in files if not file.is_ignored for path in file.paths if not path.endswith("/")]
            earlier = files_of(store, step.before, {}) if paths else {}
        return {path: earlier.get(path, ABSENT) for path in paths}

    def _never_passed(self, snapshot: str, tried: int) -> str:
        words = plural(
            tried,
            "The check never passed: it failed at the {n} checkpoint that was tried.",
            "The check never passed: it failed at all {n} checkpoints that were tried.",
        )
        if file := self._watch.leading_back(snapshot):
            return words + " " + tr("It may read the real folder, which {file} names.", file=file)
        if self._copy.recipe.set_up:
            return words
        return words + " " + tr("The copy has no dependencies, so the check may have to install them first.")

    async def _passes(self, state: _State) -> bool:
        changed = await _to_its_end(lambda: self._copy.move_to(state.snapshot, state.replaced))
        await _to_its_end(self._watch.forget_compiled)
        if link := await _to_its_end(lambda: self._watch.linking_back(changed)):
            raise UserError(tr("{link} is a link to the real folder, which the check might read or change.", link=link))
        set_up = self._copy.recipe.set_up
        if set_up and (not self.outputs or any(map(_DEPENDENCY_LISTS.fullmatch, changed))):
            if await self._try(Trial(tr("Setting up the copy"), is_set_up=True), set_up):
                raise UserError(tr("The project’s set-up command failed, so the check could not run."))
            await _to_its_end(self._copy.keep_additions)
            await _to_its_end(self._watch.forget_compiled)
        is_first = not self.progress.runs
        openings = await _to_its_end(lambda: Openings(self._folder, self._varying))
        try:
            status = await self._try(Trial(state.title, state.row), self.progress.check)
        finally:
            self._opened.setdefault(state.snapshot, []).append(await _to_its_end(openings.end))
        output = self.outputs[-1]
        path = await _to_its_end(lambda: self._watch.imported() or self._watch.named_in(output.text()))
        if path := path or self._always_opened(state.snapshot):
            words = tr(
                "The check seems to read the real folder ({path}) and not the copy, as after an editable install. "
                "Make it use the folder that it runs in, for example with PYTHONPATH.",
                path=path,
            )
            raise UserError(words)
        if is_first and status == _NOT_FOUND:
            cause = next(reversed(output.text().strip().splitlines()), "")
            raise UserError(tr("The check could not be run on a copy of the project. {cause}", cause=cause[:300]))
        return not status

    def _always_opened(self, snapshot: str) -> str:
        """Return a real file that was opened during every run on these files. Once could be the user's editor."""
        runs = self._opened[snapshot]
        paths = set.intersection(*runs) if runs[1:] else set()
        return str(self._folder / min(paths)) if paths else ""

    async def _try(self, trial: Trial, line: str) -> int:
        environment = await _to_its_end(lambda: self._watch.environment(self._environment, for_set_up=trial.is_set_up))
        earlier = self.progress.trials
        self.outputs.append(CommandOutput())
        self._report(trials=(*earlier, trial))
        status = await run_check(str(self._copy.folder), line, environment, self.outputs[-1], self._changed)
        failure = len(earlier) if status else self.progress.failure
        self._report(trials=(*earlier, replace(trial, passed=not status)), failure=failure)
        return status

    def _report(self, **fields: object) -> None:
        self.progress = replace(self.progress, **fields)
        self._changed()


def row_name(row: HistoryRow) -> str:
    if row.agent:
        return tr("{agent}’s turn at {time}", agent=row.author, time=iso_minute(row.time))
    if row.is_mixed:
        return tr("the changes before {time}", time=iso_minute(row.time))
    return tr("your edits before {time}", time=iso_minute(row.time))


def _flaky() -> str:
    return tr("The check is flaky: it both passed and failed on the same files, so no turn can be blamed.")


def _steps_in(rows: list[HistoryRow]) -> list[tuple[HistoryRow, Step]]:
    """Return the rows that changed files, in the order of the snapshots after them."""
    steps = [(row, row.step) for row in reversed(rows) if row.step and row.files]
    return sorted(steps, key=lambda pair: pair[1].finished)


async def _to_its_end(work: Callable[[], T]) -> T:
    """Do work in a thread. If it is cancelled, wait for it all the same, or the copy would be removed under it."""
    task = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)
        raise
