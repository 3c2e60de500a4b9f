"""Text as the words that the index holds, and a query as the words that a match must have.

FTS5's own tokenizers find neither the middle of an identifier nor a Chinese word in a sentence. So a word is indexed
from the start of each of its parts, and scripts without spaces as overlapping pairs. The index only narrows a search:
whether a text matches is decided on the text itself.
"""

import re
import unicodedata
from functools import lru_cache

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
)
_RUN = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_PART_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_LONGEST_TOKEN = 24
_LONGEST_IDENTIFIER = 80
_MOST_REMEMBERED = 1 << 16
_whole: set[bytes] = set()
"""Words that were found to be their own only token, but for their case, which FTS5 folds. Most words are."""


def composed(text: str) -> str:
    """Return text as a keyboard types it. A file name from macOS has its letters apart from their accents."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """Return text without case. Turkish pairs the four forms of i differently, so they are all one letter here."""
    if text.isascii():
        return text.lower()
    return text.replace("\u0130", "i").casefold().replace("\u0131", "i")


def index_words(text: str) -> str:
    words = set(text.encode().translate(_SPACES).split())
    others = words - _whole
    if len(_whole) > _MOST_REMEMBERED:
        _whole.clear()
    words -= others
    tokens = list(words)
    for word in others:
        if word.isalnum() and word.islower() and len(word) <= _LONGEST_TOKEN:
            tokens.append(word)
            _whole.add(word)
        else:
            tokens.append(_tokens(word))
            if tokens[-1] == word.lower():
                _whole.add(word)
    return b" ".join(tokens).decode()


def forget_words() -> None:
    _whole.clear()
    _tokens.cache_clear()


@lru_cache(maxsize=1 << 16)
def _tokens(word: bytes) -> bytes:
    tokens: list[str] = []
    for unspaced, run in _RUN.findall(word.decode()):
        if unspaced:
            tokens += [unspaced[start : start + 2] for start in range(len(unspaced))]
        else:
            later = _PART_START.finditer(run) if len(run) <= _LONGEST_IDENTIFIER else ()
            tokens += [_token(run[start:]) for start in (0, *(found.start() for found in later))]
    return " ".join(tokens).encode()


def _token(run: str) -> str:
    return folded(run)[:_LONGEST_TOKEN]


def match_expression(terms: list[str]) -> str:
    """Return an FTS5 query. Only letters and digits reach it, so nothing typed is syntax. It can be empty."""
    tokens = []
    for found in (found for term in terms for found in _RUN.finditer(term)):
        unspaced, run = found.groups("")
        if len(unspaced) > 1:
            tokens += [f'"{unspaced[start : start + 2]}"' for start in range(len(unspaced) - 1)]
        else:
            # Only the end of a term can be the middle of a word.
            token = unspaced or _token(run)
            whole = run and found.end() < len(found.string) and len(token) < _LONGEST_TOKEN
            tokens.append(f'"{token}"' if whole else f'"{token}"*')
    return " ".join(list(dict.fromkeys(tokens))[:64])
