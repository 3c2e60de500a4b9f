"""Where we depart from CommonMark inside a paragraph, because it would lose what the writer meant."""

import re
import types
import unicodedata
from functools import cache, lru_cache
from typing import Any

from linkify_it import LinkifyIt
from markdown_it import MarkdownIt, helpers, rules_inline
from markdown_it.rules_inline import StateInline

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup import formulas

PAIRED_TAGS = "sub", "sup", "kbd"

_TAG = lazy_pattern(rf"<(?:(br) ?/?|(/?)({'|'.join(PAIRED_TAGS)}))>", re.I)
_ANGLED_URL = lazy_pattern(r"<(https?://[^<>\s]+)>", re.I)
_URL_END = lazy_pattern(r"[\s<>`\u2018-\u201f\u2026\u3000-\u303f\uff00-\uff65]|\*\*|~~")
_CJK_AFTER_ASCII = lazy_pattern(r"(?<=[0-9A-Za-z])[\u3040-\u9fff\uac00-\ud7af]")
_FOLDER = r"""[^\\\s*?"<>|`]++"""
_WINDOWS_PATH = lazy_pattern(
    rf"(?:(?<![A-Za-z0-9])[A-Za-z]:|%\w+%|\$env:\w+|(?<![^\s(\"'*])(?:\.\.?|~|\\\\[\w.$-]+))"
    rf"\\(?!\\)(?:{_FOLDER}(?: {_FOLDER}){{0,3}}\\(?!\\))*"
)
_RELATIVE_PATH = lazy_pattern(r"(?<![\w\\])[\w.-]++(?:\\[\w.-]++)++")
_UNQUOTED_PATH = lazy_pattern(
    r"""(?:[A-Za-z]:|\.\.?|\\)\\[^()<>"\n]+(?=\))|(?!https?:)(?:[^()<>"\n]|\(\d+\))+"""
    r"\.(?:png|jpe?g|gif|webp|mp[34]|wav|m4a|aac|og[gav]|flac|webm|mov|pdf|docx?|xlsx?|pptx?|csv|zip|html|txt|md)(?=\))",
    re.I,
)
_LITERAL_STARS = lazy_pattern(
    r"(?<=\d)\*\*?(?=\d)|(?<=/)\*\*?(?=/|\.\w)|\*\*(?=/\*[./\w])|(?<=\()\*(?=\))|(?<=[_.-])\*(?=\.[a-z])"
    r"|(?<![^\s(\"'])\*(?=(?:_\w+)?(?:\.[a-z0-9]+)++(?!\*))"
)
_OPERATOR = lazy_pattern(r"(?<=[A-Za-z0-9)\]])(?:\*(?=[A-Za-z0-9(])|\*\*(?=[\d(]|[A-Za-z]\b(?![*' ]\w|\*)))")
"""Stars between two operands may end emphasis, as in `*n*th`, but begin none."""
_STRESSED = lazy_pattern(
    r"\*[A-Za-z][A-Za-z ]*[A-Za-z]\*(?![\w(])|(?:(?<=\b[a-z]{2})|(?<=\b[a-z]{3}))\*[a-z]{3,}\*[a-z]"
)
_PATTERN = lazy_pattern(r"(?<!\S)(?=[^\s$]*?\\[dws][+*{])[^\s$]+|¯\\_")
_DUNDER = lazy_pattern(r"__([A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*)__(?!_)")
_MORE_DUNDERS = """aenter aexit all anext aiter author await builtins bytes cached complex copy cplusplus date debug
    deepcopy del dev dirname enter exit file filename fixtures fspath func function future generated getattr index
    init length_hint license line loader main matmul metaclass missing mocks mro next package path proto pycache self
    setstate slots snapshots spec tablename tests time traceback typename unicode version weakref wrapped"""


def install(parser: MarkdownIt) -> None:
    ruler = parser.inline.ruler
    ruler.at("linkify", _bare_url)
    ruler.at("autolink", _angled_url)
    ruler.at("html_inline", _tag)
    ruler.at("escape", _escape)
    ruler.at("emphasis", _emphasis)
    ruler.at("strikethrough", _strikethrough)
    ruler.at("link", _link)
    ruler.before("escape", "formula", _formula)
    parser.enable(["linkify", "strikethrough"])
    parser.helpers = types.SimpleNamespace(**vars(helpers) | {"parseLinkDestination": _destination})  # type: ignore[assignment]


def _destination(source: str, start: int, end: int) -> Any:
    """Models write paths as they are, with the spaces and backslashes that CommonMark would stop at or drop."""
    usual = helpers.parseLinkDestination(source, start, end)
    found = _UNQUOTED_PATH.match(source, start, min(end, start + 1024))
    if found and (" " in found[0] or re.search(r"\\[^\W_]", found[0])):
        usual.ok = True
        usual.pos = found.end()
        usual.str = found[0].replace("\\ ", " ")
    return usual


def _formula(state: StateInline, silent: bool) -> bool:
    in_path = state.src[state.pos] == "\\" and any(start <= state.pos < end for start, end in _paths(state.src))
    return not in_path and formulas.inline_rule(state, silent)


def url_at_start(text: str) -> str:
    """Return the http(s) URL that a text starts with, without the punctuation of the sentence around it."""
    for boundary in _URL_END, _CJK_AFTER_ASCII:
        if found := boundary.search(text):
            text = text[: found.start()]
    link = _linkify().match_at_start(text)
    return str(link.raw).rstrip("*_~") if link else ""


@cache
def _linkify() -> LinkifyIt:
    return LinkifyIt()


def _keep(state: StateInline, silent: bool, length: int) -> bool:
    """Take the next characters as plain text."""
    if not silent:
        state.pending += state.src[state.pos : state.pos + length]
    state.pos += length
    return True


def _push_url(state: StateInline, url: str) -> None:
    state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(url)}
    # Shown as written: the parser's own rules would decode its percent signs.
    state.push("text", "", 0).content = url
    state.push("link_close", "a", -1)


def _bare_url(state: StateInline, silent: bool) -> bool:
    if silent or state.linkLevel or not state.src.startswith("://", state.pos, state.posMax):
        return False
    scheme = next((word for word in ("https", "http") if state.pending.lower().endswith(word)), "")
    url = scheme and url_at_start(state.src[state.pos - len(scheme) : state.posMax])
    if len(url) <= len(scheme):
        return False
    state.pending = state.pending[: -len(scheme)]
    _push_url(state, url)
    state.pos += len(url) - len(scheme)
    return True


def _angled_url(state: StateInline, silent: bool) -> bool:
    """Only web addresses lose their angle brackets, so that `Vec<std::string>` keeps them."""
    found = _ANGLED_URL.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        _push_url(state, found[1])
    state.pos = found.end()
    return True


def _tag(state: StateInline, silent: bool) -> bool:
    found = _TAG.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        if found[1]:
            kind = "hardbreak"
        else:
            kind = "tag_close" if found[2] else "tag_open"
        state.push(kind, (found[1] or found[3]).lower(), 0).content = found[0]
    state.pos = found.end()
    return True


def _link(state: StateInline, silent: bool) -> bool:
    """`handlers[name](event)` is code, unless it points to a web page or a file."""
    position = state.pos
    if state.src[position] == "[" and re.match(r"[\w\]]", state.src[position - 1 : position], re.A):
        call = re.compile(r"\[[^\[\]]*\]\(([^)]*)\)").match(state.src, position)
        if call and not re.search(r"/|\.\w", call[1]):
            return False
    return rules_inline.link(state, silent)


def _escape(state: StateInline, silent: bool) -> bool:
    """A backslash in a Windows path or a regular expression stays, and so does an underscore after it."""
    if state.src[state.pos] != "\\":
        return False
    if not any(start <= state.pos < end for start, end in _paths(state.src)):
        return rules_inline.escape(state, silent)
    rest = state.src[state.pos + 1 : state.posMax]
    return _keep(state, silent, 1 + len(rest) - len(rest.lstrip("_")))


@lru_cache(maxsize=4)
def _paths(source: str) -> list[tuple[int, int]]:
    # Without a root, a path is told from `snake\_case` by a separator that could not be an escape, or a dot after one.
    relative = (path for path in _RELATIVE_PATH.finditer(source) if re.search(r"\\[^\W_]|[^\W\d]\\\.[^\W\d]", path[0]))
    return [path.span() for path in (*_WINDOWS_PATH.finditer(source), *_PATTERN.finditer(source), *relative)]


def _emphasis(state: StateInline, silent: bool) -> bool:
    if silent or state.src[state.pos] not in "*_":
        return False
    if length := _name_length(state.src, state.pos) or _operator_length(state.src, state.pos):
        return _keep(state, silent, min(length, state.posMax - state.pos))
    start = state.pos
    count = len(state.delimiters)
    rules_inline.emphasis.tokenize(state, silent)
    if _OPERATOR.match(state.src, start) and not _STRESSED.match(state.src, start):
        for delimiter in state.delimiters[count:]:
            delimiter.open = False
    return _flank_for_cjk(state, start, count)


def _strikethrough(state: StateInline, silent: bool) -> bool:
    start = state.pos
    count = len(state.delimiters)
    return rules_inline.strikethrough.tokenize(state, silent) and _flank_for_cjk(state, start, count)


def _flank_for_cjk(state: StateInline, start: int, count: int) -> bool:
    """Chinese, Japanese and Korean put no space beside punctuation, which CommonMark needs for `**（x）**y`."""
    before = state.src[start - 1 : start] or " "
    after = state.src[state.pos : state.pos + 1] or " "
    if state.src[start] != "_" and (_is_wide(before) or _is_wide(after)):
        for delimiter in state.delimiters[count:]:
            delimiter.open = not after.isspace()
            delimiter.close = not before.isspace()
    return True


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF" and unicodedata.category(character) != "So"


def _name_length(source: str, position: int) -> int:
    """Return the length of the double-underscore name here, or 0 if this is more likely `__bold__`."""
    found = _DUNDER.match(source, position)
    if not found:
        return 0
    in_code = source[position - 1 : position] in ("/", "\\", ".") or re.match(r"[(/\\]|\.\w| ?=", source[found.end() :])
    if in_code or "_" in found[1] or found[1].lower() in _known_dunders():
        return len(found[0])
    return 0


@cache
def _known_dunders() -> frozenset[str]:
    kinds = type, int, float, list, dict, set, property, BaseException, types.FunctionType
    names = {name.strip("_") for kind in kinds for name in dir(kind) if name.startswith("__")}
    return frozenset({*names, *_MORE_DUNDERS.split()} - {"and", "or", "new"})


def _operator_length(source: str, position: int) -> int:
    """Return the length of the stars here if they multiply numbers or glob paths, else 0."""
    found = _LITERAL_STARS.match(source, position)
    return len(found[0]) if found else 0
