"""The kinds of row. A row is plain data: equal rows look the same, and each gives the text that a reader sees."""

from typing import ClassVar, Literal, NamedTuple

import msgspec

from loop_desktop.conversation.messages import File, Notice, ToolCall, ToolStatus
from loop_desktop.conversation.spending import Spending
from loop_desktop.conversation.state import Timing
from loop_desktop.host.clock import now_ms
from loop_desktop.host.language import tr
from loop_desktop.markup import json_views
from loop_desktop.markup.blocks import QUOTE, Block, Code, Prose, Rule, Table
from loop_desktop.markup.inline import inline, is_web_address
from loop_desktop.markup.terminal import Terminal
from loop_desktop.timeline import calls, labels
from loop_desktop.timeline.days import iso_minute
from loop_desktop.timeline.summaries import Summary, summary_of

PATIENCE_MS = 15_000

Shown = Literal["both", "parameters", "result"]
"""Which of a call's panels a row has."""


class Key(NamedTuple):
    """Names a row for as long as its message exists."""

    message: str
    section: str
    item: int | str
    """The row's ordinal or call id in the section."""


class Row(msgspec.Struct, frozen=True, gc=False):
    key: Key

    focusable: ClassVar[bool] = True
    counts_when_blank: ClassVar[bool] = False
    """Copying gives a line for it even if it has no text."""

    def text(self) -> str:
        """Return what selecting this row copies. Selections count code points in it."""
        return ""

    def spoken(self) -> str:
        return self.text()

    def join(self) -> str:
        """Return what stands between the row before and this one in plain text."""
        return "\n\n"

    def estimate(self) -> int:
        """Return a guess of the height in pixels, good until the row comes near the viewport."""
        return 30


class Pending(Row, frozen=True):
    """A message, or the rest of a long one, that has not been parsed yet."""

    size: int
    focusable = False

    def estimate(self) -> int:
        return min(40 + self.size // 3, 1_000_000)


class Disclosure(Row, frozen=True):
    """A row that can reveal more rows. `expanded` is None if it has none."""

    expanded: bool | None


class Piece(Row, frozen=True):
    """Literal text, or one piece of it if it is long."""

    content: str
    first: bool = True
    last: bool = True

    def text(self) -> str:
        return self.content

    def join(self) -> str:
        return "\n\n" if self.first else ""

    def estimate(self) -> int:
        return 24 * (1 + self.content.count("\n") + len(self.content) // 110)


class PromptRow(Piece, frozen=True):
    quoted: tuple[tuple[int, int], ...] = ()
    """The start and end of each line that a review comment quotes from a diff."""


class PromptFoldRow(Disclosure, frozen=True):
    """The end of a long prompt's bubble. It stands for the text that it hides, so that copying loses none."""

    hidden: str

    def text(self) -> str:
        return self.hidden

    def label(self) -> str:
        return tr("Show less") if self.expanded else tr("Show more")

    def spoken(self) -> str:
        return self.label()

    def join(self) -> str:
        return ""


class ErrorRow(Piece, frozen=True):
    pass


class PlainRow(Piece, frozen=True):
    """Monospaced text that wraps, as a tool's panel holds it."""

    start: int = 0
    """Where in the whole text this piece begins."""


class BlockRow(Row, frozen=True):
    block: Block
    aside: bool
    """It is thinking or a notice rather than a reply."""
    group: int = 0
    """The ordinal of the first piece of this block."""

    def prefix(self) -> str:
        """Return the indentation and list markers that come before the block's own text."""
        place = self.block.place
        markers = dict(place.markers)
        prefix = ""
        for index, container in enumerate(place.containers):
            if index in markers:
                prefix += markers[index] + " "
            elif container != QUOTE:
                prefix += "  "
        return prefix

    def join(self) -> str:
        return self.block.place.join


class _DirectedRow(BlockRow, frozen=True, kw_only=True):
    right_to_left: bool | None = None
    """None while no letter has told."""


class ProseRow(_DirectedRow, frozen=True):
    block: Prose

    def text(self) -> str:
        return self.prefix() + inline(self.block.source, self.block.references).text

    def estimate(self) -> int:
        return 33 + len(self.block.source) // 5


class FormulaRow(ProseRow, frozen=True):
    """A paragraph that is one displayed formula."""

    tex: str = ""


class FileRow(ProseRow, frozen=True):
    """A paragraph that is one link to a local file."""

    target: str = ""


class CodeRow(BlockRow, frozen=True):
    block: Code

    def code(self) -> str:
        """Return what is lexed, character for character with the block's text."""
        return self.block.text

    def lexer(self) -> str:
        return self.block.language

    def prefix(self) -> str:
        return super().prefix() + "\n" if self.block.place.markers else ""

    def text(self) -> str:
        return self.prefix() + self.block.text

    def estimate(self) -> int:
        return 20 * self.block.text.count("\n") + 40 * (self.block.first + self.block.last)


class DiagramRow(CodeRow, frozen=True):
    """A whole Mermaid fence."""

    streaming: bool = False


class TableRow(BlockRow, frozen=True):
    block: Table

    def text(self) -> str:
        block = self.block
        grid = self.grid_text()
        unused = 0 if block.ends_in is None else len(block.aligns) - 1 - block.ends_in
        return self.prefix() + grid[block.starts_in : len(grid) - unused]

    def grid_text(self) -> str:
        """Return every cell, also those that are empty because their row is cut."""
        references = self.block.references
        return "\n".join("\t".join(inline(cell, references).text for cell in cells) for cells in self.block.rows)

    def estimate(self) -> int:
        return 31 * len(self.block.rows)


class RuleRow(BlockRow, frozen=True):
    block: Rule
    focusable = False


class Picture(msgspec.Struct, frozen=True, gc=False):
    name: str
    target: str = ""
    data: str = ""
    """Base64, for a picture that came with the message and has no `target`."""
    on_request: bool = False

    def label(self) -> str:
        return self.name or tr("Image")

    def is_remote(self) -> bool:
        return is_web_address(self.target)

    def address(self) -> str:
        return "" if self.target[:5].lower() == "data:" else self.target


class GalleryRow(Row, frozen=True):
    pictures: tuple[Picture, ...]
    origin: Literal["text", "prompt", "reply", "tool"] = "text"

    def text(self) -> str:
        """The names of other pictures are in their paragraph or result already."""
        if self.origin in ("prompt", "reply"):
            return "\n\n".join(map(Picture.label, self.pictures))
        return ""

    def spoken(self) -> str:
        return tr("Images: {names}", names=", ".join(map(Picture.label, self.pictures)))

    def estimate(self) -> int:
        return 144


class AttachmentRow(Row, frozen=True):
    attachment: File
    in_prompt: bool

    def text(self) -> str:
        return self.attachment.name or tr("File")


class FooterRow(Row, frozen=True):
    """The time, what the turn used, and the copy button. They are no part of the text."""

    time: int | None
    of_prompt: bool
    can_copy: bool
    spent: Spending | None = None
    focusable = False


class DayRow(Row, frozen=True):
    """The date, above the first message of each day."""

    time: int
    only_day: bool
    """It separates nothing, and so is no part of the text."""
    focusable = False

    def text(self) -> str:
        return "" if self.only_day else iso_minute(self.time)

    def spoken(self) -> str:
        return iso_minute(self.time)


class BatchRow(Disclosure, frozen=True):
    calls: tuple[ToolCall, ...]
    generating: bool
    finished: int = 0
    """How many of the first calls are known to be over."""

    def active(self) -> ToolCall | None:
        return labels.active_call(self.calls[self.finished :] or self.calls[-1:], generating=self.generating)

    def summary(self) -> Summary:
        call = self.active()
        if call:
            return Summary(labels.action_label(call))
        return summary_of(self.calls)

    def text(self) -> str:
        return self.summary().text()


class ToolRow(Disclosure, frozen=True):
    call: ToolCall
    in_batch: bool
    last: bool

    def note(self) -> str:
        """Return the status in words where no icon stands for it."""
        unanswered = self.call.status in (ToolStatus.STOPPED, ToolStatus.REJECTED, ToolStatus.NO_RESULT)
        return tr(labels.STATUSES[self.call.status]) if unanswered else ""

    def text(self) -> str:
        label = labels.action_label(self.call)
        note = self.note()
        return f"{label} ({note})" if note else label

    def spoken(self) -> str:
        return f"{labels.action_label(self.call)} ({tr(labels.STATUSES[calls.shown_status(self.call)])})"

    def join(self) -> str:
        return "\n" if self.in_batch else "\n\n"


class PanelsRow(Row, frozen=True):
    call: ToolCall
    in_batch: bool
    last: bool
    view: str = calls.TEXT
    """How the result is shown."""
    shows: Shown = "both"
    folded: frozenset[json_views.Branch] = frozenset()
    """The branches of the result's tree that are closed."""

    def tree(self) -> json_views.Tree | None:
        if self.view != calls.TREE or not self.call.result:
            return None
        return json_views.tree(self.call.result.text, self.folded)

    def contents(self) -> list[tuple[str, Terminal]]:
        """Return each panel's title and content. A long content is worked out only as far as it is read."""
        call = self.call
        contents = [(tr("Parameters"), calls.parameters(call))] if self.shows != "result" else []
        if tree := self.tree():
            return [*contents, (tr("Result"), Terminal(tree.text, literal=True))]
        if call.result and self.shows != "parameters":
            return [*contents, (tr("Result"), calls.result(call, self.view))]
        return contents

    def panels(self) -> list[tuple[str, str]]:
        return [(title, content.whole()) for title, content in self.contents()]

    def text(self) -> str:
        return "\n".join(line for panel in self.panels() for line in panel)

    def spoken(self) -> str:
        return "\n".join(line for title, content in self.contents() for line in (title, content.text[:2000]))

    def join(self) -> str:
        return "\n"

    def estimate(self) -> int:
        return 200


class ThinkingRow(Disclosure, frozen=True):
    preview: str
    duration_ms: int | None

    def label(self) -> str:
        if self.duration_ms is None or self.duration_ms < 1000:
            return tr("Thinking")
        return f"{tr('Thinking')} {labels.duration(self.duration_ms)}"

    def text(self) -> str:
        if self.preview and not self.expanded:
            return f"{self.label()} {self.preview}"
        return self.label()


class DurationRow(Row, frozen=True):
    timing: Timing
    standstill: str = ""
    """What it says in place of a running time, while the agent waits for the user or cannot be heard."""
    focusable = False

    def label(self, now: int) -> str:
        return self.standstill or labels.timing_label(self.timing, now)

    def text(self) -> str:
        return self.label(now_ms())


class ActivityRow(Row, frozen=True):
    """What a run is doing: looping, held up, or compacting its context."""

    status: str
    compacting_since: int | None
    focusable = False

    def label(self, now: int) -> str:
        if self.compacting_since is None:
            return self.status or "Looping..."
        elapsed = now - self.compacting_since
        label = tr("Compacting context · {duration}", duration=labels.duration(elapsed))
        if elapsed >= PATIENCE_MS:
            return f"{label} · {tr('A long chat can take a few minutes.')}"
        return label

    def spoken(self) -> str:
        return self.label(now_ms())


class DividerRow(Disclosure, frozen=True):
    notice: Notice

    def text(self) -> str:
        if self.notice is Notice.COMPACTION:
            return tr("Context compacted")
        if self.notice is Notice.CLEAR:
            return tr("Context cleared")
        return tr("Returned from another branch")


class NoteRow(Row, frozen=True):
    """A few muted words with an icon."""

    icon: str
    content: str

    def text(self) -> str:
        return self.content
