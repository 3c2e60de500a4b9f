"""A command as the user types it, and as its words. No shell is involved."""

import shlex
import subprocess
import sys
from collections.abc import Sequence


def words_of(line: str, *, on_windows: bool = sys.platform == "win32") -> list[str]:
    """Raise `ValueError` for an unclosed quotation mark or escape."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if on_windows:
        # Backslashes and apostrophes belong to paths there.
        lexer.escape = ""
        lexer.quotes = '"'
    return list(lexer)


def line_of(words: Sequence[str]) -> str:
    if sys.platform == "win32":
        return subprocess.list2cmdline(words)
    return shlex.join(words)
