"""One message as rows."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile

from msgspec import Struct, field
from msgspec.structs import replace

from loop_desktop.conversation.branches import ORIGINS
from loop_desktop.conversation.messages import (
    UNFINISHED,
    Ending,
    File,
    Image,
    Message,
    Notice,
    Part,
    Role,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    ToolStatus,
    source_text,
    with_result,
)
from loop_desktop.host.language import tr
from loop_desktop.markup.document import literal
from loop_desktop.markup.pieces import line_pieces
from loop_desktop.markup.preview import is_compact, preview
from loop_desktop.timeline import rows
from loop_desktop.timeline.branch_rows import RewoundRow, branch_rows, origin_row
from loop_desktop.timeline.change_rows import card_rows, restored_rows
from loop_desktop.timeline.decisions import PLAN, plan_card, question_rows
from loop_desktop.timeline.details import detail_rows, viewer_rows
from loop_desktop.timeline.display import Display as Display
from loop_desktop.timeline.markdown_rows import MarkdownRows
from loop_desktop.timeline.milestone_rows import milestone_rows
from loop_desktop.timeline.prompt_rows import prompt_text_rows
from loop_desktop.timeline.rows import Key, Picture, Row
from loop_desktop.timeline.sheets import Sheet
from loop_desktop.timeline.turns import TurnMarks

PICTURES_AT_ONCE = 12
"""How many distinct images of a message's text load without being asked for."""
_UNSETTLED_PARTS = 64


class _Walk(Struct):
    """The rows of a reply's first parts. One is kept while a batch of thousands grows, so only its end is built."""

    done: int = 0
    finished: int = 0
    rows: list[Row] = field(default_factory=list)
    batch: list[ToolCall] = field(default_factory=list)
    call_rows: list[Row] = field(default_factory=list)
    """Those of an open batch, but for its last call's."""
    thoughts: list[Row] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)
    message: Message | None = None
    pictures: dict[str, int] = field(default_factory=dict)

    def copy(self, message: Message, pictures: dict[str, int]) -> "_Walk":
        lists = self.rows[:], self.batch[:], self.call_rows[:], self.thoughts[:]
        return _Walk(self.done, self.finished, *lists, self.ids.copy(), message, pictures.copy())


class MessageRows:
    """Builds a message's rows again whenever it changes, and parses only the text that is new."""

    def __init__(self, display: Display) -> None:
        self.rows: list[Row] = []
        self.unfinished = False
        """Some long text is still a `Pending` row; another `build` takes more of it."""
        self._display = display
        self._texts: dict[str, MarkdownRows] = {}
        self._pictures: dict[str, int] = {}
        self._walk: _Walk | None = None

    def build(self, message: Message, marks: TurnMarks) -> list[Row]:
        if isinstance(message, Sheet):
            self.rows = message.shown(self._display)
            return self.rows
        key = message.key
        self.unfinished = False
        self._pictures = {}
        built: list[Row] = []
        if marks.opens_day and message.time:
            built.append(rows.DayRow(Key(key, "day", 0), message.time, marks.only_day))
        built += milestone_rows(key, marks.earlier_milestones)
        if marks.before:
            built.append(rows.DurationRow(Key(key, "duration", 0), marks.before))
        if message.role is Role.USER:
            built += _prompt_rows(message, self._display)
        elif message.role is Role.NOTICE:
            built += self._notice_rows(message)
        elif marks.is_at_work:
            self._add_reply_rows(replace(message, parts=tuple(map(_running, message.parts))), built)
        elif not marks.is_deferred:
            self._add_reply_rows(message, built)
        if message.ending is Ending.ABORTED:
            if message.notice is Notice.SHELL:
                built.append(rows.NoteRow(Key(key, "stop", 0), "circle-stop", tr("You stopped this command")))
            elif not marks.stop_shown:
                built.append(rows.NoteRow(Key(key, "stop", 0), "circle-stop", tr("You stopped this reply")))
        elif message.ending is Ending.FAILED or (message.error and message.ending is not Ending.OPEN):
            error = message.error.strip() or tr("The reply failed, and the agent gave no reason.")
            built += pieces(rows.ErrorRow, key, "error", error)
        if marks.deferred.calls:
            self._add_reply_rows(Message(key, Role.ASSISTANT, marks.deferred.calls), built)
        card = list(card_rows(key, marks.changes, may_offer=self._display.offers_branching)) if marks.changes else []
        if marks.final:
            built += card
            built.append(rows.FooterRow(Key(key, "footer", 0), message.time, False, True, marks.spent))
        if marks.after:
            built.append(rows.DurationRow(Key(key, "duration", 1), marks.after, marks.standstill))
        if not marks.final:
            built += card
        if not marks.final and (marks.spent or (marks.ends_turn and self._display.offers_branching)):
            built.append(rows.FooterRow(Key(key, "footer", 0), message.time, False, False, marks.spent))
        if marks.changes:
            built += restored_rows(key, marks.changes)
        built += milestone_rows(key, marks.milestones)
        if marks.branches:
            built += branch_rows(key, marks.branches)
        self.rows = built
        return built

    def build_whole(self, message: Message, marks: TurnMarks) -> list[Row]:
        self.build(message, marks)
        while self.unfinished:
            self.build(message, marks)
        return self.rows

    def _add_reply_rows(self, message: Message, built: list[Row]) -> None:
        walk = self._resumed_walk(message)
        settled = len(message.parts) - _UNSETTLED_PARTS
        self._walk = None
        if message.ending is Ending.OPEN and settled > 0:
            self._walk_on(message, walk, settled)
            if not self.unfinished:
                self._walk = walk.copy(message, self._pictures)
        self._walk_on(message, walk, len(message.parts))
        self._end_batch(message.key, walk, generating=message.ending is Ending.OPEN)
        built += walk.rows

    def _resumed_walk(self, message: Message) -> _Walk:
        """A message that is built again unchanged is so because the display has changed, and starts afresh."""
        walk = self._walk
        if walk and walk.message and walk.message is not message and message.ending is Ending.OPEN:  # noqa: SIM102
            if message.parts[: walk.done] == walk.message.parts[: walk.done]:
                self._pictures = walk.pictures
                return walk
        return _Walk()

    def _walk_on(self, message: Message, walk: _Walk, end: int) -> None:
        for index, part in enumerate(message.parts[walk.done : end], walk.done):
            if isinstance(part, ToolCall) and not (part.proposal or part.questions):
                if walk.batch and self._is_open(message.key, walk.batch):
                    walk.call_rows += self._tool_rows(message.key, walk.batch[-1], in_batch=True, last=False)
                # Rows are keyed by call ids, which some model servers repeat or leave empty.
                walk.batch.append(replace(part, id=f"{part.id}#{index}") if part.id in walk.ids else part)
                walk.ids.add(part.id)
                if walk.finished == len(walk.batch) - 1 and part.status not in UNFINISHED:
                    walk.finished += 1
            elif isinstance(part, Thinking):
                # Thinking between calls follows their batch, which it must neither split nor move.
                section = walk.thoughts if walk.batch else walk.rows
                section.extend(self._thinking_rows(message, index, part))
            elif not isinstance(part, Text) or (part.text and not part.text.isspace()):
                self._end_batch(message.key, walk, generating=False)
                walk.rows += self._part_rows(message, index, part)
        walk.done = max(walk.done, end)

    def _part_rows(self, message: Message, index: int, part: Text | Image | File | ToolCall | ToolResult) -> list[Row]:
        if isinstance(part, ToolCall):
            if not part.proposal:
                return question_rows(message.key, index, part)
            part = part.proposal
        if isinstance(part, Text) and part.verdict:
            return plan_card(
                message.key, index, part, self._markdown(message, index, part.text, aside=False, kind=PLAN)
            )
        if isinstance(part, Text):
            return self._markdown(message, index, part.text, aside=message.role is Role.NOTICE)
        if isinstance(part, ToolResult):
            call = with_result(ToolCall(part.call_id, part.name), part)
            return list(self._tool_rows(message.key, call, in_batch=False, last=True))
        if isinstance(part, File):
            return [rows.AttachmentRow(Key(message.key, "attachment", index), part, False)]
        if index and isinstance(message.parts[index - 1], Image):
            return []
        images = takewhile(lambda later: isinstance(later, Image), message.parts[index:])
        return [rows.GalleryRow(Key(message.key, "attachment", index), _attached(images), "reply")]

    def _markdown(self, message: Message, index: int, text: str, *, aside: bool, kind: str = "text") -> list[Row]:
        section = f"{kind}{index}"
        if section not in self._texts or self._texts[section].aside != aside:
            self._texts[section] = MarkdownRows(message.key, section, aside=aside)
        parsed = self._texts[section]
        streaming = message.ending is Ending.OPEN and kind != PLAN
        built = parsed.build(text, finished=not streaming or index < len(message.parts) - 1, streaming=streaming)
        self.unfinished |= parsed.document.unread > 0
        if pictures := parsed.pictures():
            places = (self._pictures.setdefault(picture.target, len(self._pictures)) for picture in pictures)
            marked = (replace(p, on_request=n >= PICTURES_AT_ONCE) for p, n in zip(pictures, places, strict=True))
            built.append(rows.GalleryRow(Key(message.key, f"text{index}-images", 0), tuple(marked)))
        return built

    def _thinking_rows(self, message: Message, index: int, part: Thinking) -> list[Row]:
        if not self._display.thinking or not part.text:
            return []
        key = Key(message.key, "thinking", index)
        expanded = None if is_compact(part.text) else self._display.is_open(key)
        header = rows.ThinkingRow(key, expanded, preview(part.text), part.duration_ms)
        if expanded:
            return [header, *self._markdown(message, index, part.text, aside=True)]
        return [header]

    def _is_open(self, message: str, batch: list[ToolCall]) -> bool:
        return self._display.all_tools or self._display.is_open(Key(message, "batch", batch[0].id))

    def _end_batch(self, message: str, walk: _Walk, *, generating: bool) -> None:
        if batch := walk.batch:
            expanded = self._is_open(message, batch)
            key = Key(message, "batch", batch[0].id)
            walk.rows.append(rows.BatchRow(key, expanded, tuple(batch), generating, walk.finished))
            if expanded and len(batch) == 1 and not self._display.all_tools:
                walk.rows += detail_rows(message, batch[0], self._display, in_batch=True, last=True)
                walk.rows += _result_pictures(message, batch[0])
            elif expanded:
                walk.rows += walk.call_rows
                walk.rows += self._tool_rows(message, batch[-1], in_batch=True, last=True)
        walk.rows += walk.thoughts
        walk.batch = []
        walk.finished = 0
        walk.call_rows = []
        walk.thoughts = []

    def _tool_rows(self, message: str, call: ToolCall, *, in_batch: bool, last: bool) -> Iterator[Row]:
        key = Key(message, "tool", call.id)
        expanded = self._display.all_tools or self._display.is_open(key)
        yield rows.ToolRow(key, expanded, call, in_batch, last and not expanded)
        if expanded:
            yield from detail_rows(message, call, self._display, in_batch=in_batch, last=last)
        yield from _result_pictures(message, call)

    def _notice_rows(self, message: Message) -> list[Row]:
        key = message.key
        notice = message.notice
        if notice is Notice.PLAIN:
            return viewer_rows(message) or _plain_rows(key, source_text(message))
        if notice in ORIGINS:
            return [origin_row(message)]
        if notice is Notice.REWOUND:
            return [RewoundRow(Key(key, "rewound", 0), message.rewound)]
        if notice is Notice.COMMAND:
            return [rows.NoteRow(Key(key, "command", 0), "square-slash", source_text(message))]
        if notice is Notice.NOTE:
            return [rows.NoteRow(Key(key, "note", 0), "activity", source_text(message))]
        if notice in (Notice.SHELL, Notice.OUTPUT):
            text = source_text(message).rstrip("\n")
            code = literal("$ " + text, "console") if notice is Notice.SHELL else literal(text)
            return [rows.CodeRow(Key(key, "output", index), block, False) for index, block in enumerate(code)]
        built: list[Row] = []
        if notice is not Notice.INFO:
            expanded = self._display.is_open(Key(key, "divider", 0)) if message.parts else None
            built.append(rows.DividerRow(Key(key, "divider", 0), expanded, notice))
            if not expanded:
                return built
        self._add_reply_rows(message, built)
        return built


def pieces(kind: type[rows.Piece], message: str, section: str, text: str) -> list[Row]:
    cut = list(line_pieces(text))
    return [kind(Key(message, section, n), piece, n == 0, n == len(cut) - 1) for n, piece in enumerate(cut)]


def _running(part: Part) -> Part:
    if isinstance(part, ToolCall) and part.status is ToolStatus.NO_RESULT:
        return replace(part, status=ToolStatus.RUNNING)
    return part


def _plain_rows(message: str, text: str) -> list[Row]:
    cut = list(line_pieces(text))
    starts = list(accumulate(map(len, cut), initial=0))
    return [
        rows.PlainRow(Key(message, "plain", n), piece, n == 0, n == len(cut) - 1, starts[n])
        for n, piece in enumerate(cut)
    ]


def _attached(parts: Iterable[Part]) -> tuple[Picture, ...]:
    return tuple(
        Picture(part.name, data=part.data, on_request=not part.data) for part in parts if isinstance(part, Image)
    )


def _result_pictures(message: str, call: ToolCall) -> Iterator[Row]:
    if call.result and call.result.images:
        yield rows.GalleryRow(Key(message, "tool-images", call.id), _attached(call.result.images), "tool")


def _prompt_rows(message: Message, display: Display) -> list[Row]:
    key = message.key
    text = source_text(message)
    built: list[Row] = [
        rows.AttachmentRow(Key(key, "attachment", index), part, True)
        for index, part in enumerate(message.parts)
        if isinstance(part, File)
    ]
    if pictures := _attached(message.parts):
        built.insert(0, rows.GalleryRow(Key(key, "images", 0), pictures, "prompt"))
    if text.strip():
        built += prompt_text_rows(key, text.rstrip("\r\n"), display)
    return [*built, rows.FooterRow(Key(key, "footer", 0), message.time, True, bool(text.strip()))]
