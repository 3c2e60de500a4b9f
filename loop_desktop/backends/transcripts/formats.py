"""The saved formats, and telling which one a file is in."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from loop_desktop.backends.transcripts import markdown
from loop_desktop.backends.transcripts.claude_code import ClaudeCodeReader
from loop_desktop.backends.transcripts.pi import PiReader
from loop_desktop.backends.transcripts.reader import Reader
from loop_desktop.backends.transcripts.records import parse_leniently
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

READERS: tuple[type[Reader], ...] = (
    PiReader,
    ClaudeCodeReader,
)

LINES_TO_DETECT = 500
"""Bookkeeping can come before a transcript's first message, but not more of it than this."""


def detect(path: Path, lines: Sequence[bytes], *, complete: bool) -> Reader | None:
    """Return the reader for a file that starts with these lines, or None if it takes more of them to tell."""
    filled = list(islice((line for line in lines if line.strip()), LINES_TO_DETECT))
    records = []
    for line in filled:
        if isinstance(record := parse_leniently(line) if b"{" in line[:16] else None, dict):
            records.append(record)
            for reader in READERS:
                # A Markdown file that quotes a transcript is still Markdown.
                if reader.recognises(records) and not (_named_markdown(path) and b"{" not in filled[0][:16]):
                    return reader(path)
    if not complete and len(filled) < LINES_TO_DETECT:
        return None
    if not filled:
        raise UserError(tr("{path} is empty.", path=path))
    if _is_binary(b"".join(line[:4096] for line in filled[:64])):
        raise UserError(tr("{path} is a binary file, not a transcript or Markdown.", path=path))
    if _named_markdown(path) or (path.suffix.lower() in markdown.PLAIN_SUFFIXES and not records):
        return markdown.MarkdownReader(path)
    raise UserError(tr("{path} is in an unknown format: not a supported transcript, and not Markdown.", path=path))


def _named_markdown(path: Path) -> bool:
    return path.suffix.lower() in markdown.SUFFIXES


def _is_binary(sample: bytes) -> bool:
    return b"\0" in sample or sample.decode("utf-8", "replace").count("\ufffd") > max(8, len(sample) // 5)
