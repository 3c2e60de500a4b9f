"""Syntax colours, worked out a line at a time so that the caller can stop and go on later."""

from collections.abc import Iterator
from functools import cache
from typing import Any

LONGEST_LINE = 500
"""Longer lines stay plain: several lexers take seconds on them."""

Span = tuple[int, int, str]
"""Start and end in a line, and the name of a theme colour."""

_COLOURS = {
    "Comment": "syntax_comment",
    "Comment.Preproc": "syntax_keyword",
    "Generic.Deleted": "syntax_removed",
    "Generic.Heading": "syntax_function",
    "Generic.Inserted": "syntax_string",
    "Generic.Prompt": "syntax_comment",
    "Generic.Subheading": "syntax_function",
    "Keyword": "syntax_keyword",
    "Keyword.Constant": "syntax_number",
    "Keyword.Type": "syntax_function",
    "Literal.Number": "syntax_number",
    "Literal.String": "syntax_string",
    "Name.Attribute": "syntax_number",
    "Name.Class": "syntax_function",
    "Name.Decorator": "syntax_number",
    "Name.Function": "syntax_function",
    "Name.Tag": "syntax_function",
    "Operator.Word": "syntax_keyword",
}
_ALIASES = {
    "h": "c",
    "hpp": "cpp",
    "cc": "cpp",
    "kt": "kotlin",
    "pyi": "python",
    "htm": "html",
    "jsonc": "json",
    "yml": "yaml",
    "shell-script": "bash",
    "mjs": "javascript",
    "cjs": "javascript",
}


def highlight(code: str, language: str) -> Iterator[list[Span]]:
    """Yield each line's spans in turn. Nothing is yielded for an unknown language, which is never guessed."""
    name = _ALIASES.get(language.lower(), language.lower())
    if name not in _languages():
        return
    text = "".join([line + "\n" if len(line) <= LONGEST_LINE else "\n" for line in code.split("\n")])
    spans: list[Span] = []
    column = 0
    for _, kind, value in _lexer(name).get_tokens_unprocessed(text):
        colour = _colour(kind)
        for number, piece in enumerate(value.split("\n")):
            if number:
                yield spans
                spans = []
                column = 0
            if colour and piece:
                spans.append((column, column + len(piece), colour))
            column += len(piece)


@cache
def _languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    # Asking for an unknown name would search every installed package for plug-ins.
    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases) - {"raw"}


@cache
def _lexer(name: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(name, startinline=True)


@cache
def _colour(kind: tuple[str, ...]) -> str:
    names = (".".join(kind[:length]) for length in range(len(kind), 0, -1))
    return next(filter(None, map(_COLOURS.get, names)), "")
