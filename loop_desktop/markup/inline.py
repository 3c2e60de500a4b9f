"""A paragraph's source as sanitized HTML, and as the plain text that the HTML shows."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

from loop_desktop.host.language import tr
from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup import inline_rules
from loop_desktop.markup.blocks import Block, Prose, References, Table
from loop_desktop.markup.formulas import Formula
from loop_desktop.markup.long_targets import put_back
from loop_desktop.markup.targets import local_path

LINK_SCHEME = "link"
"""HTML carries no address from the text: a link is `link:N`, where N counts through `Inline.links`."""

_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"} | {0x7F: 0x2421}
_SEPARATORS = dict.fromkeys((0x85, 0x2029), 0x2028) | dict.fromkeys((0xFDD0, 0xFDD1, 0xFFFC), 0xFFFD)
_SHOWN_AS = _CONTROL_PICTURES | _SEPARATORS
_WWW = lazy_pattern(r"(?<![\w./@-])www\.[\w-]+\.\S+", re.A)
_FILE_NAME = lazy_pattern(r"(?=.*(?:\.\w|[/\\]\w)|[A-Z])(?:[A-Za-z]:)?[\w./\\@+\[\]-]+(?::[\d:-]+|#L?\d[-\w]*)?")
_TAGS = {"strong": "b", "em": "i", "s": "s"}


class Link(Struct, frozen=True):
    target: str
    is_image: bool = False
    name: str = ""
    """An image's file name."""


class Mention(NamedTuple):
    """A code span that looks like a file's name, and its range in the text."""

    start: int
    end: int
    name: str


class Inline(Struct, frozen=True):
    html: str
    text: str
    links: tuple[Link, ...] = ()
    formulas: tuple[tuple[int, Formula], ...] = ()
    """Each with its offset in `text`. The HTML has each one's source in a `var` element."""
    mentions: tuple[Mention, ...] = ()


def is_web_address(target: str) -> bool:
    return re.match(r"https?://[^/\s]", target, re.I) is not None


def visible(text: str) -> str:
    """Replace, one for one, the characters that a text layout would swallow or act on."""
    return text.replace("\r\n", "\u200b\n").translate(_SHOWN_AS)


@lru_cache(maxsize=2048)
def inline(source: str, references: References = ()) -> Inline:
    parser = _parser()
    tokens: list[Token] = []
    definitions = {label: {"href": target, "title": ""} for label, target in references}
    parser.inline.parse(source.strip(" \t\n"), parser, {"references": definitions}, tokens)
    writer = _Writer(dict(references))
    writer.write(tokens)
    html = "".join(writer.html)
    if "<" in html:
        html = _cleaner().clean(html)
    return Inline(html, "".join(writer.text), tuple(writer.links), tuple(writer.formulas), tuple(writer.mentions))


def links_in(block: Block, clue: str = "]") -> list[Link]:
    """Return a block's links and images. Text without `clue` is not parsed."""
    sources: Sequence[str] = [block.source] if isinstance(block, Prose) else ()
    if isinstance(block, Table):
        sources = [cell for cells in block.rows for cell in cells]
    return [link for source in sources if clue in source for link in inline(source, block.references).links]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark")
    # Targets stay in `Inline.links`, where each use decides what it accepts.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    inline_rules.install(parser)
    return parser


@cache
def _cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(
        tags={"a", "br", "code", "var", *_TAGS.values(), *inline_rules.PAIRED_TAGS},
        attributes={"a": {"href"}},
        allowed_classes={"a": {"web", "file", "other", "image"}},
        url_schemes={LINK_SCHEME},
        url_relative="deny",
        link_rel=None,
    )


class _Writer:
    def __init__(self, long_targets: dict[str, str]) -> None:
        self._long_targets = long_targets
        self.html: list[str] = []
        self.text: list[str] = []
        self.links: list[Link] = []
        self.formulas: list[tuple[int, Formula]] = []
        self.mentions: list[Mention] = []
        self._in_link = False

    def write(self, tokens: Sequence[Token]) -> None:
        paired = _paired_tags(tokens)
        for index, token in enumerate(tokens):
            kind = token.type
            if kind in ("softbreak", "hardbreak"):
                self.html.append("<br>")
                self.text.append("\n")
            elif kind == "code_inline":
                self._note_mention(token.content)
                self.html.append("<code>")
                self._plain(token.content)
                self.html.append("</code>")
            elif kind == "formula":
                self.formulas.append((sum(map(len, self.text)), token.meta["formula"]))
                self.html.append("<var>")
                self._plain(token.content)
                self.html.append("</var>")
            elif kind == "link_open":
                self._open_link(Link(put_back(str(token.attrs["href"]), self._long_targets)))
            elif kind == "link_close":
                if tokens[index - 1].type == "link_open":
                    self._plain(self.links[-1].target)
                self._close_link()
            elif kind == "image":
                self._image(token)
            elif token.tag in _TAGS or index in paired:
                self.html.append(f"<{'/' * kind.endswith('close')}{_TAGS.get(token.tag, token.tag)}>")
            else:
                self._words(token.content)

    def _note_mention(self, code: str) -> None:
        if not self._in_link and len(code) < 300 and _FILE_NAME.fullmatch(code):
            start = sum(map(len, self.text))
            self.mentions.append(Mention(start, start + len(code), code))

    def _plain(self, text: str) -> None:
        text = put_back(text, self._long_targets)
        self.html.append(escape(visible(text), quote=False).replace("\n", "<br>"))
        self.text.append(text)

    def _words(self, text: str) -> None:
        while not self._in_link and (found := _WWW.search(text)):
            address = inline_rules.url_at_start("http://" + found[0]).removeprefix("http://")
            if not address:
                break
            self._plain(text[: found.start()])
            self._open_link(Link("http://" + address))
            self._plain(address)
            self._close_link()
            text = text[found.start() + len(address) :]
        self._plain(text)

    def _image(self, token: Token) -> None:
        target = put_back(str(token.attrs["src"]), self._long_targets)
        path = "" if target.startswith("data:") else unquote(re.split("[?#]", target)[0])
        name = re.split(r"[/\\]", path)[-1] or token.content or tr("Image")
        if self._in_link:
            self._plain(token.content or name)
            # The gallery shows it too.
            self.links.append(Link(target, True, name))
        else:
            self._open_link(Link(target, True, name))
            self._plain(name)
            self._close_link()

    def _open_link(self, link: Link) -> None:
        if link.is_image:
            kind = "image"
        elif is_web_address(link.target):
            kind = "web"
        else:
            kind = "file" if local_path(link.target) else "other"
        self.html.append(f'<a href="{LINK_SCHEME}:{len(self.links)}" class="{kind}">')
        self.links.append(link)
        self._in_link = True

    def _close_link(self) -> None:
        self.html.append("</a>")
        self._in_link = False


def _paired_tags(tokens: Sequence[Token]) -> set[int]:
    """Return the positions of tags that open and close around something. Any other is being talked about."""
    paired: set[int] = set()
    opened: dict[str, int] = {}
    for index, token in enumerate(tokens):
        if token.type == "tag_open":
            opened[token.tag] = index
        elif token.type == "tag_close" and (start := opened.pop(token.tag, index)) < index - 1:
            paired |= {start, index}
    return paired
