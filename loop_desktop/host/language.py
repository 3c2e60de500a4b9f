"""Every visible word passes through here, so that packages without Qt can be translated too.

Call `tr` and `plural` with literal strings, at the moment the text is shown: the catalogue is extracted from those
calls, and the language can change while the program runs.
"""

from collections.abc import Callable

Translator = Callable[[str, int], str | None]
"""Maps English source text and a count (-1 for none) to a translation, or to None where there is none."""

_translator: Translator | None = None


def install_translator(translator: Translator | None) -> None:
    global _translator
    _translator = translator


def tr(text: str, /, **fields: object) -> str:
    """Translate `text`, then fill in its `{fields}`."""
    template = (_translator and _translator(text, -1)) or text
    return template.format(**fields) if fields else template


def plural(n: int, one: str, many: str, /, **fields: object) -> str:
    """Translate a text that counts `{n}` things. The catalogue lists it under `many`."""
    template = (_translator and _translator(many, n)) or (one if n == 1 else many)
    return template.format(n=n, **fields)


def translatable(text: str, /) -> str:
    """Mark a text in a table for the catalogue; whoever shows it calls `tr`."""
    return text
