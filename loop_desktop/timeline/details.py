"""The rows that show what tools did: diffs, files, plans and sub-agents."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from loop_desktop.conversation.messages import File, FileChange, Message, Step, ToolCall, ToolKind, ToolStatus
from loop_desktop.host.language import tr
from loop_desktop.markup.blocks import CHECKED, UNCHECKED, Code, Place
from loop_desktop.markup.diffs import Hunk, diff_of
from loop_desktop.markup.pieces import line_pieces
from loop_desktop.timeline import calls, labels
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import CodeRow, Disclosure, Key, PanelsRow, Row, Shown
from loop_desktop.timeline.summaries import counted_words

LONGEST_IN_ROW = 240
_NAMED_BY_ARGUMENT = ToolKind.READ, ToolKind.SEARCH, ToolKind.FETCH, ToolKind.SKILL
_FIRST = Place(join="\n")
_FURTHER = Place(join="")


class ListingRow(CodeRow, frozen=True):
    """Some lines of a diff, a file or a script."""

    path: str = ""
    in_batch: bool = False
    digits: int = 0
    """How wide the listing's line numbers are; 0 if it has none."""
    old_start: int | None = None
    new_start: int | None = None
    after_gap: bool = False
    """Unchanged lines were left out before this piece."""
    mid_line: bool = False
    """It starts inside a very long line."""
    wraps: bool = False

    @property
    def is_diff(self) -> bool:
        return self.block.language == "diff"

    def code(self) -> str:
        if self.is_diff:
            lines = "\n" + self.block.text
            return lines.replace("\n-", "\n ").replace("\n+", "\n ")[1:]
        return self.block.text

    def lexer(self) -> str:
        return re.split(r"[./\\]", self.path)[-1] or self.block.language


class ChangedFileRow(Disclosure, frozen=True):
    """A changed file's name and counts."""

    changes: tuple[FileChange, ...]
    in_batch: bool = False

    def text(self) -> str:
        added, removed = calls.counts(self.changes)
        return f"{self.changes[0].path} +{added} −{removed}"

    def join(self) -> str:
        return "\n"


class RawRow(Disclosure, frozen=True):
    in_batch: bool
    has_result: bool = True

    def text(self) -> str:
        return tr("Parameters and result") if self.has_result else tr("Parameters")

    def join(self) -> str:
        return "\n"


class StepsHeadingRow(Disclosure, frozen=True):
    """Heads the chat's to-do list. In a call it holds the list as it then was, closed, so that the list shows once."""

    steps: tuple[Step, ...]
    in_batch: bool

    def title(self) -> str:
        return tr("To-do list") if self.expanded is None else tr("To-do list at that point")

    def progress(self) -> str:
        done = sum(step.status == "completed" for step in self.steps)
        return tr("{done} of {total} done", done=done, total=len(self.steps))

    def text(self) -> str:
        return f"{self.title()} · {self.progress()}"

    def join(self) -> str:
        return "\n" if self.in_batch else "\n\n"


class StepRow(Row, frozen=True):
    step: Step
    in_batch: bool

    def text(self) -> str:
        return f"{CHECKED if self.step.status == 'completed' else UNCHECKED} {self.step.text}"

    def join(self) -> str:
        return "\n"


class ChildRow(Row, frozen=True):
    """What a sub-agent did, and the way into its conversation."""

    call: ToolCall
    activity: str
    in_batch: bool

    def text(self) -> str:
        return self.activity

    def spoken(self) -> str:
        return self.activity or tr("Sub-agent")

    def join(self) -> str:
        return "\n"


def activity_of(batch: tuple[ToolCall, ...]) -> str:
    active = labels.active_call(batch, generating=False)
    if active:
        return labels.action_label(active)
    return counted_words(batch)


def fits_its_row(call: ToolCall) -> bool:
    """Tell whether an open row shows the whole of a call's argument, on several lines if need be."""
    argument = call.target.strip()
    return len(argument) <= LONGEST_IN_ROW and argument.isprintable()


def _row_has_parameters(call: ToolCall) -> bool:
    """Tell whether the parameters would mostly repeat the call's row."""
    argument = call.target.strip()
    if call.kind is ToolKind.COMMAND:
        return bool(argument)
    values = list(call.arguments.values()) if isinstance(call.arguments, dict) else []
    return call.kind in _NAMED_BY_ARGUMENT and argument in values and fits_its_row(call)


def _diffs(message: str, call: ToolCall, display: Display, in_batch: bool) -> Iterator[Row]:
    files = _by_file(call.changes)
    for number, changes in enumerate(files):
        section = f"diff:{call.id}:{number}"
        if len(files) > 1 or not in_batch:
            yield ChangedFileRow(Key(message, section, "name"), None, changes, in_batch)
        yield from _diff_rows(message, section, changes, in_batch=in_batch)


def _steps(message: str, call: ToolCall, display: Display, in_batch: bool) -> Iterable[Row]:
    section = f"steps:{call.id}"
    is_open = display.all_tools or display.is_open(Key(message, section, "heading"))
    return plan_rows(message, section, call.steps, in_batch=in_batch, expanded=is_open)


def _child(message: str, call: ToolCall, display: Display, in_batch: bool) -> Iterator[Row]:
    if call.child_session:
        activity = activity_of(call.child_calls) or display.activities.get(call.child_session, "")
        yield ChildRow(Key(message, "child", call.id), call, activity, in_batch)


def _command(message: str, call: ToolCall, display: Display, in_batch: bool) -> Iterator[Row]:
    """Yield a script that its row cannot hold. Full exports have it in the raw panels."""
    script = call.target.strip()
    if fits_its_row(call) or display.all_tools:
        return
    listing = _listing(message, f"script:{call.id}", "", [Hunk(script, None, None)], language="sh", in_batch=in_batch)
    yield from (replace(row, wraps=True) for row in listing)


DETAILS: dict[ToolKind, tuple[Callable[[str, ToolCall, Display, bool], Iterable[Row]], bool]] = {
    ToolKind.WRITE: (_diffs, True),
    ToolKind.EDIT: (_diffs, True),
    ToolKind.COMMAND: (_command, True),
    ToolKind.PLAN: (_steps, True),
    ToolKind.TASK: (_child, False),
}
"""A kind's own rows, and whether they say enough for the raw panels to wait behind a click."""


def detail_rows(message: str, call: ToolCall, display: Display, *, in_batch: bool, last: bool) -> Iterator[Row]:
    """Yield what an expanded call shows."""
    build, suffices = DETAILS.get(call.kind, (None, False))
    own = list(build(message, call, display, in_batch)) if build else []
    yield from own
    key = Key(message, "panels", call.id)
    shows: Shown = "both" if call.arguments is not None or in_batch else "result"
    if call.arguments == {} and call.result and not display.all_tools:
        shows = "result"
    is_secondary = bool(own) and suffices and call.status is not ToolStatus.ERROR
    if _row_has_parameters(call) and not display.all_tools:
        if call.result:
            yield _panels(key, call, display, in_batch=in_batch, last=False, shows="result")
        key = Key(message, "parameters", call.id)
        shows = "parameters"
        is_secondary = True
    if is_secondary and not display.all_tools:
        raw = Key(message, "raw", call.id)
        yield RawRow(raw, display.is_open(raw), in_batch, has_result=shows != "parameters")
        if not display.is_open(raw):
            return
    yield _panels(key, call, display, in_batch=in_batch, last=last, shows=shows)


def _panels(key: Key, call: ToolCall, display: Display, *, in_batch: bool, last: bool, shows: Shown) -> PanelsRow:
    if shows == "parameters":
        return PanelsRow(key, replace(call, result=None, status=ToolStatus.WAITING), in_batch, last, calls.TEXT, shows)
    view = display.views.get(key, calls.TEXT if display.all_tools else display.json_view)
    if view not in calls.views_of(call):
        view = calls.TEXT
    return PanelsRow(key, call, in_batch, last, view, shows, display.folded.get(key, frozenset()))


def plan_rows(
    message: str, section: str, steps: tuple[Step, ...], *, in_batch: bool, expanded: bool | None = None
) -> list[Row]:
    if not steps:
        return []
    built: list[Row] = [StepsHeadingRow(Key(message, section, "heading"), expanded, steps, in_batch)]
    if expanded is not False:
        built += (StepRow(Key(message, section, number), step, in_batch) for number, step in enumerate(steps))
    return built


def viewer_rows(message: Message) -> list[Row]:
    """Return the rows of a file, or of a call's changes, that is shown on its own."""
    match message.parts:
        case (File(name=path, text=text),):
            hunk = Hunk(text.replace("\r\n", "\n").removesuffix("\n"), None, 1)
            return list(_listing(message.key, "file", path, [hunk], language="", in_batch=False))
        case (ToolCall() as call,):
            return list(_diffs(message.key, call, Display(), False))
    return []


def _by_file(changes: tuple[FileChange, ...]) -> list[tuple[FileChange, ...]]:
    files: dict[str, list[FileChange]] = {}
    for change in changes:
        files.setdefault(change.path, []).append(change)
    return [tuple(own) for own in files.values()]


def _diff_rows(message: str, section: str, changes: tuple[FileChange, ...], *, in_batch: bool) -> list[ListingRow]:
    hunks = [hunk for change in changes for hunk in diff_of(change).hunks]
    return _listing(message, section, changes[0].path, hunks, language="diff", in_batch=in_batch)


def _listing(
    message: str, section: str, path: str, hunks: list[Hunk], *, language: str, in_batch: bool
) -> list[ListingRow]:
    ends = [
        max(hunk.old_start or 0, hunk.new_start) + hunk.text.count("\n") for hunk in hunks if hunk.new_start is not None
    ]
    digits = len(str(max(ends))) if ends else 0
    built = list[ListingRow]()
    for number, (text, old, new) in enumerate(hunks):
        after_gap = number > 0
        mid_line = False
        for piece in line_pieces(text if number == len(hunks) - 1 else text + "\n"):
            if not piece and number < len(hunks) - 1:
                continue
            block = Code(
                text=piece, language=language, place=_FURTHER if built else _FIRST, first=not built, last=False
            )
            key = Key(message, section, len(built))
            built.append(ListingRow(key, block, False, 0, path, in_batch, digits, old, new, after_gap, mid_line))
            if new is not None:
                lines = piece.count("\n")
                starts = ("" if mid_line else "\n") + piece[:-1]
                new += lines - starts.count("\n-") * bool(language)
                old = None if old is None else old + lines - starts.count("\n+")
            after_gap = False
            mid_line = not piece.endswith("\n")
    if built:
        built[-1] = replace(built[-1], block=replace(built[-1].block, last=True))
    return built
