"""Parsing Markdown's block structure, and flattening it to a list of leaves."""

import re
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, paragraph, reference
from markdown_it.token import Token
from msgspec import Struct, field
from msgspec.structs import replace

from loop_desktop.host.language import tr
from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.blocks import ALERTS, BULLETS, CHECKED, QUOTE, UNCHECKED, Place
from loop_desktop.markup.formulas import after_text_rule, block_rule
from loop_desktop.markup.tables import table

DEEPEST = 48
"""Past this many open tokens (two to a list level) the rest is a paragraph. The parser's own limit would drop it."""

Numbers = tuple[int, int] | None
"""The previous item's number as written and as shown."""

_TASK = lazy_pattern(r"\[([ xX])\](?:[ \t]+|$)")
_ALERT = lazy_pattern(rf"\[!({'|'.join(ALERTS)})\][ \t]*(?:\n|$)", re.I)
_LEAVES = frozenset({"paragraph_open", "heading_open", "formula_open", "fence", "code_block", "table", "hr"})
_BULLET_MARKS = "•◦▪"


class Leaf(Struct):
    token: Token
    line: int
    place: Place
    source: str = ""
    restart: int | None = None
    """A line from which the rest of the text can be parsed alone, starting with this leaf."""
    numbers: tuple[Numbers, ...] = ()
    """What the numbering of each open list needs to go on from there."""
    heads: tuple[int, ...] | None = None
    """Without a `restart`: the first lines of the items around it, if those and its own line are enough."""


class Outline(Struct):
    leaves: list[Leaf] = field(default_factory=list)
    definitions: dict[str, Any] = field(default_factory=dict)


def outline(source: str, lines: list[str], numbers: tuple[Numbers, ...]) -> Outline:
    parser = _parser()
    tokens: list[Token] = []
    environment: dict[str, Any] = {}
    parser.block.parse(source, parser, environment, tokens)
    return Outline(_Flattener(lines, numbers).flatten(tokens), environment.get("references", {}))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * DEEPEST}).enable("table")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.block.ruler.at("table", table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.block.ruler.at("reference", _reference)
    parser.block.ruler.before("fence", "formula", block_rule, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.block.ruler.before("lheading", "formula_after_text", after_text_rule, {"alt": ["paragraph"]})
    parser.block.ruler.before("table", "too_deep", _too_deep)
    return parser


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level >= DEEPEST and paragraph(state, start, end, silent)


def _quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`>= 3.11` is a comparison."""
    compares = state.src.startswith(">=", state.bMarks[start] + state.tShift[start])
    return not compares and blockquote(state, start, end, silent)


def _reference(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A definition is invisible, so only a line that points somewhere is one: `[Errno 2]: missing` is text."""
    line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    if not line.startswith("[") or line.startswith("[^"):
        return False
    target = line.partition("]:")[2].split()[:1]
    return (not target or re.search(r"[/#<]|\.\w", target[0]) is not None) and reference(state, start, end, silent)


class _Item(Struct):
    line: int
    depth: int
    previous: Numbers
    is_plain: bool = False
    """Its first line opens it, and a paragraph directly in it, and nothing else."""


class _Flattener:
    def __init__(self, lines: list[str], numbers: tuple[Numbers, ...]) -> None:
        self._lines = lines
        self._carried = list(numbers)
        self._leaves: list[Leaf] = []
        self._containers = ""
        self._markers: list[tuple[int, str]] = []
        self._continued = 0
        self._lists: list[Numbers] = []
        self._items: list[_Item] = []
        self._restart: int | None = None
        self._list_begins = False
        self._alert = ""

    def flatten(self, tokens: list[Token]) -> list[Leaf]:
        for index, token in enumerate(tokens):
            kind = token.type
            line = token.map[0] if token.map else 0
            item = kind == "list_item_open"
            if token.map and kind != "inline" and self._may_restart():
                # Inside a quoted list an item is a place to restart too, but its number would not carry over.
                self._restart = None if item and self._containers else line
            if kind in _LEAVES:
                self._add(token, line, tokens[index + 1].content if token.nesting else "")
            elif item:
                self._open_item(token, line)
            elif kind == "blockquote_open":
                self._containers += QUOTE
            elif kind in ("list_item_close", "blockquote_close"):
                if self._continued < len(self._containers):
                    self._add(Token("paragraph_open", "p", 1), -1 if self._restart is None else self._restart, "")
                self._containers = self._containers[:-1]
                self._continued = len(self._containers)
                if kind == "list_item_close":
                    self._items.pop()
                if QUOTE not in self._containers:
                    self._alert = ""
            elif kind.endswith("_list_open"):
                self._list_begins = self._list_begins or not self._lists
                self._lists.append(self._carried.pop(0) if self._carried else None)
            elif kind.endswith("_list_close"):
                self._lists.pop()
        return self._leaves

    def _may_restart(self) -> bool:
        """The rest of an alert would be parsed as a plain quote."""
        return self._containers in ("", QUOTE) and self._restart is None and not self._alert

    def _open_item(self, token: Token, line: int) -> None:
        previous = self._lists[-1]
        self._items.append(_Item(line, len(self._containers), previous))
        if not self._containers:
            self._restart = line
        if token.info:
            # Numbers show as written, except that a repeated one counts up, as in `1. 1. 1.`.
            written = int(token.info)
            shown = previous[1] + 1 if previous and previous[0] == written else written
            self._lists[-1] = written, shown
            container = str(min(9, len(str(shown))))
            marker = f"{shown}{token.markup}"
        else:
            container = BULLETS
            marker = _BULLET_MARKS[min(self._containers.count(BULLETS), 2)]
        self._markers.append((len(self._containers), marker))
        self._containers += container

    def _heads(self, token: Token, line: int) -> tuple[int, ...] | None:
        if self._alert or not token.map or QUOTE in self._containers.lstrip(QUOTE):
            return None
        heads = []
        for item in self._items:
            if item.depth < self._continued:
                if not item.is_plain:
                    return None
                heads.append(item.line)
            elif item.line != line:
                return None
            else:
                item.is_plain = token.type == "paragraph_open" and item.depth == len(self._containers) - 1
        return tuple(heads) or None

    def _add(self, token: Token, line: int, source: str) -> None:
        depth = len(self._containers) - 1
        opens_quote = self._continued <= depth == self._containers.find(QUOTE)
        if opens_quote and token.tag == "p" and (alert := _ALERT.match(source)):
            self._alert = alert[1].lower()
            self._add(token, line, f"**{tr(ALERTS[self._alert])}**")
            if body := source[alert.end() :]:
                self._add(token, line + 1, body)
                self._leaves[-1].place = replace(self._leaves[-1].place, join="\n")
            return
        if token.tag == "p" and self._markers and self._markers[-1][0] == depth and (task := _TASK.match(source)):
            box = UNCHECKED if task[1] == " " else CHECKED
            number = "" if self._containers[-1] == BULLETS else self._markers[-1][1] + " "
            self._markers[-1] = depth, number + box
            source = source[task.end() :]
        after_blank = line > 0 and not self._lines[line - 1].strip("> \t")
        tight = self._lists and not self._list_begins and not after_blank
        place = Place(self._containers, tuple(self._markers), self._continued, "\n" if tight else "\n\n", self._alert)
        numbers = tuple([item.previous for item in self._items])
        self._leaves.append(Leaf(token, line, place, source, self._restart, numbers, self._heads(token, line)))
        self._markers = []
        self._continued = len(self._containers)
        self._restart = None
        self._list_begins = False
