"""A Markdown text that may grow, kept as blocks at a cost that follows the growth and not the size.

Only the open end of the source is parsed again. It starts at the last top-level block, list item or quoted block whose
first two lines are complete, since nothing later can change what comes before that. When the last block itself is
long, its finished pieces are held and their lines are left out of the open source. When a list item is long, the open
source starts inside it, behind the first line of each item around that place.
"""

import re

from msgspec.structs import replace

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.blocks import QUOTE, Block, Cells, Code, Place, Prose, Rule, Table
from loop_desktop.markup.long_targets import has_long_target, lifted, with_targets
from loop_desktop.markup.outline import Leaf, Numbers, outline
from loop_desktop.markup.pieces import CHARACTERS, line_pieces, prose_pieces
from loop_desktop.markup.table_pieces import table_pieces

STEP = 16 * 1024
STEP_LINES = 250
"""How much new source one call of `advance` takes."""
LONGEST_FIGURE = 50_000
"""A formula or a diagram is drawn whole or not at all, so up to this length it is not cut."""
LONG_ITEM = 60
"""The number of open lines at which parsing restarts inside an item."""

_UNDECIDED_LINE = lazy_pattern(r"[ \t>]*(?:\d{1,9}[.)]?)?[ \t`~=*_#>|:+-]{0,400}")
_SOME_LINES = lazy_pattern(rf"(?:[^\n]*+\n){{{STEP_LINES}}}")
_PARAGRAPH_STAND_IN = "x"
_PARAGRAPH_MARGIN = 256


class Document:
    def __init__(self) -> None:
        self._reset()
        self._given = ""
        self._targets: dict[str, str] = {}
        """The long addresses that were taken out of the given text."""
        self._lifts = False

    def _reset(self) -> None:
        self.blocks: list[Block] = []
        self._text = ""
        self._taken = 0
        self._finished = False
        self._current = True
        self._frozen: list[Block] = []
        self._open = ""
        self._place: Place | None = None
        self._numbers: tuple[Numbers, ...] = ()
        self._context = 0
        """How many lines of the open source only set the scene."""
        self._held: dict[int, list[Block]] = {}
        self._references: dict[str, str] = {}

    @property
    def unread(self) -> int:
        """How many characters `advance` has yet to take."""
        return len(self._text) - self._taken

    def set_text(self, text: str, *, finished: bool) -> None:
        if text is self._given and finished == self._finished:
            return
        goes_on = text.startswith(self._given)
        self._lifts = (self._lifts and goes_on) or has_long_target(text, len(self._given) * goes_on)
        self._given = text
        if self._lifts:
            text, self._targets = lifted(text)
            goes_on = text.startswith(self._text)
        if not goes_on:
            self._reset()
        self._text = text
        self._finished = finished
        self._current = False

    def advance(self) -> None:
        """Take some more of the text into `blocks`."""
        if self._current:
            return
        end = min(len(self._text), self._taken + max(STEP, len(self._open)))
        if some := _SOME_LINES.match(self._text, self._taken, end):
            end = min(end, max(some.end(), self._taken + len(self._open)))
        added = self._text[self._taken : end]
        if added.startswith("\n") and self._text[self._taken - 1 : self._taken] == "\r":
            added = added[1:]
        self._open += _normalised(added)
        self._taken = end
        self._current = end == len(self._text)
        self._parse(finished=self._finished and self._current)
        if self._targets:
            self.blocks = [with_targets(block, self._targets) for block in self.blocks]

    def _parse(self, *, finished: bool) -> None:
        source = self._open
        lines = source.split("\n")
        if not finished and _UNDECIDED_LINE.fullmatch(lines[-1]):
            # Half a closing fence would show as code, and a bullet's dash would make a heading of the line above.
            source = source[: len(source) - len(lines[-1])]
        parsed = outline(source, lines, self._numbers)
        leaves = [leaf for leaf in parsed.leaves if not 0 <= leaf.line < self._context]
        if leaves and self._place:
            leaves[0].place = self._place
        groups = [
            _blocks(leaf, self._held.get(leaf.line, []), closed=finished or leaf is not leaves[-1]) for leaf in leaves
        ]
        self.blocks = self._frozen.copy()
        for group in groups:
            self.blocks += group
        if finished:
            self._resolve({label: entry["href"] for label, entry in parsed.definitions.items()} | self._references)
            return
        settled = len(lines) - 2
        if leaves:
            self._hold(leaves[-1], groups[-1], lines)
        for index in range(len(leaves) - 1, 0, -1):
            leaf = leaves[index]
            restart = leaf.restart
            if restart is None and leaf.heads is not None and len(lines) > LONG_ITEM:
                restart = leaf.line
            if restart and 0 <= leaf.line < settled and not _is_empty(leaf):
                for label, entry in parsed.definitions.items():
                    if entry["map"][0] < restart:
                        self._references.setdefault(label, entry["href"])
                self._freeze(leaf, restart, groups[:index], lines)
                break

    def _freeze(self, first_open: Leaf, restart: int, groups: list[list[Block]], lines: list[str]) -> None:
        for group in groups:
            self._frozen += group
        context = _context_for(first_open, lines) if first_open.restart is None else []
        self._open = "\n".join([*context, self._open.split("\n", restart)[restart]])
        self._context = len(context)
        self._place = first_open.place
        self._numbers = first_open.numbers
        self._held = {line - restart + len(context): held for line, held in self._held.items() if line >= restart}

    def _hold(self, leaf: Leaf, group: list[Block], lines: list[str]) -> None:
        """Keep the finished pieces of the last leaf, and leave their source out from now on."""
        held = self._held.get(leaf.line, [])
        fresh = group[len(held) : -1]
        if not fresh:
            return
        if leaf.token.type == "paragraph_open":
            count = self._leave_out_prose(leaf, fresh, lines, continued=bool(held))
        elif leaf.token.type in ("fence", "table"):
            count = self._leave_out_lines(leaf, fresh, lines)
        else:
            return
        self._held[leaf.line] = held + fresh[:count]

    def _leave_out_lines(self, leaf: Leaf, fresh: list[Block], lines: list[str]) -> int:
        assert leaf.token.map
        body = leaf.line + (2 if leaf.token.type == "table" else 1)
        end = body
        # One whole line of the body stays, so that the last piece never looks empty.
        limit = min(leaf.token.map[1], len(lines) - 1) - 2
        count = 0
        line = body
        for number, block in enumerate(fresh, 1):
            if isinstance(block, Table):
                ends_a_line = block.ends_in is None
                line += len(block.rows) - (not ends_a_line) - block.first
            else:
                assert isinstance(block, Code)
                ends_a_line = block.text.endswith("\n")
                line += block.text.count("\n")
            if line <= limit and ends_a_line:
                end = line
                count = number
        self._open = "\n".join(lines[:body] + lines[end:])
        return count

    def _leave_out_prose(self, leaf: Leaf, fresh: list[Block], lines: list[str], *, continued: bool) -> int:
        sizes = [len(block.source) for block in fresh if isinstance(block, Prose)]
        kept = len(_PARAGRAPH_STAND_IN) + 1 if continued else 0
        if len(leaf.source) - kept - sum(sizes) < _PARAGRAPH_MARGIN:
            sizes.pop()
        start = sum(len(line) + 1 for line in lines[: leaf.line])
        if not sizes or leaf.place.containers or not self._open.startswith(leaf.source, start):
            return 0
        # The stand-in keeps what follows inside a paragraph; the character after it tells if a line starts there.
        self._open = self._open[:start] + _PARAGRAPH_STAND_IN + self._open[start + kept + sum(sizes) - 1 :]
        return len(sizes)

    def _resolve(self, references: dict[str, str]) -> None:
        """Hand link definitions to the blocks that may use them. Until the text is finished, they show as typed."""
        if references:
            table = tuple(sorted(references.items()))
            self.blocks = [
                replace(block, references=table)
                if isinstance(block, Table) or (isinstance(block, Prose) and "]" in block.source)
                else block
                for block in self.blocks
            ]


def parse(text: str) -> list[Block]:
    """Return the blocks of a finished text."""
    document = Document()
    document.set_text(text, finished=True)
    document.advance()
    while document.unread:
        document.advance()
    return document.blocks


def literal(text: str, language: str = "") -> list[Code]:
    """Return text that is not Markdown as one code card."""
    return _code(text, language, Place(), [])


def _context_for(leaf: Leaf, lines: list[str]) -> list[str]:
    """Return the first line of each item around a leaf. A blank line after each keeps the next from joining it."""
    blank = ">" * leaf.place.containers.count(QUOTE)
    return [line for head in leaf.heads or () for line in (lines[head], blank)]


def _normalised(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def _is_empty(leaf: Leaf) -> bool:
    return leaf.token.map is None


def _blocks(leaf: Leaf, held: list[Block], *, closed: bool) -> list[Block]:
    token = leaf.token
    if token.type == "hr":
        return [Rule(place=leaf.place)]
    if token.type == "table":
        return _table(token.meta["rows"], token.meta["aligns"], leaf.place, held, closed=closed)
    if token.type in ("fence", "code_block"):
        return list(_code(token.content.removesuffix("\n"), "".join(token.info.split()[:1]), leaf.place, held))
    source = leaf.source[len(_PARAGRAPH_STAND_IN) + 1 :] if held else leaf.source
    blocks = held.copy()
    pieces = list(prose_pieces(source, LONGEST_FIGURE if token.type == "formula_open" else CHARACTERS))
    for number, piece in enumerate(pieces, 1):
        last = number == len(pieces)
        place = leaf.place
        before = blocks[-1] if blocks else None
        if isinstance(before, Prose):
            place = _further(place, _join_after(before.source))
        level = int(token.tag[1]) if token.type == "heading_open" and last else 0
        blocks.append(Prose(source=piece, level=level, place=place, first=not blocks, last=last))
    return blocks


def _join_after(source: str) -> str:
    """A piece is shown without the white space that it ends with."""
    return source[-1] if source[-1:].isspace() else ""


def _further(place: Place, join: str = "") -> Place:
    """Return the place of a further piece."""
    return Place(place.containers, (), len(place.containers), join, place.alert)


def _code(text: str, language: str, place: Place, held: list[Block]) -> list[Code]:
    blocks = [block for block in held if isinstance(block, Code)]
    further = _further(place)
    pieces = list(line_pieces(text))
    for number, piece in enumerate(pieces, 1):
        here = further if blocks else place
        last = number == len(pieces)
        blocks.append(Code(text=piece, language=language, place=here, first=not blocks, last=last))
    return blocks


def _table(rows: list[Cells], aligns: tuple[str, ...], place: Place, held: list[Block], *, closed: bool) -> list[Block]:
    tables = [block for block in held if isinstance(block, Table)]
    pieces = list(table_pieces(rows[bool(tables) :], has_header=not tables))
    for piece in pieces:
        table = Table(aligns=aligns, place=place, last=piece is pieces[-1], **piece._asdict())
        if tables:
            before = tables[-1]
            join = "\n" if before.ends_in is None else _join_after(before.rows[-1][before.ends_in])
            table = replace(table, sizers=tables[0].rows, place=_further(place, join), first=False)
        tables.append(table)
    if closed and len(tables) > 1:
        columns = zip(*(row for table in tables for row in table.rows), strict=True)
        sizers = (*tables[0].rows, tuple(max(column, key=len) for column in columns))
        return [replace(table, sizers=sizers) for table in tables]
    return list(tables)
