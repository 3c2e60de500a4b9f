"""Writing plain text as Markdown that reads the same."""

import re

SYNTAX = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", re.M)
_ADDRESS_WITH_ESCAPES = re.compile(r"(:(?=//)|(?<=www)\.)(?=\S{0,2000}&#)")


def escaped(text: str) -> str:
    return SYNTAX.sub(r"\\\g<0>", text)


def verbatim(text: str) -> str:
    """For our own parser, which keeps the backslashes of paths and formulas, and sees no escape in an address."""
    return _ADDRESS_WITH_ESCAPES.sub(_entity, SYNTAX.sub(_entity, text))


def _entity(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def code_span(code: str) -> str:
    ticks = _ticks(code, 1)
    gap = " " if "`" in code else ""
    return ticks + gap + code + gap + ticks


def fenced(text: str, language: str = "") -> str:
    fence = _ticks(text, 3)
    return f"{fence}{language.replace('`', '')}\n{text}\n{fence}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
