"""The saved formats, and telling which one a file is in."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import islice
from pathlib import Path

from loop_desktop.backends.transcripts import markdown
from loop_desktop.backends.transcripts.reader import Reader
from loop_desktop.backends.transcripts.records import mapping
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

READERS = (
    ("pi", "PiReader"),
    ("qwen", "QwenReader"),
    ("claude_code", "ClaudeCodeReader"),
    ("codex", "CodexReader"),
    ("loop", "LoopReader"),
    ("gemini", "GeminiReader"),
    ("opencode", "OpenCodeReader"),
    ("opencode_tree", "OpenCodeTreeReader"),
    ("copilot", "CopilotReader"),
    ("cursor", "CursorReader"),
    ("kept", "KeptReader"),
)
"""Modules of this package and their readers. Each is imported only if those before it do not know the file."""

_WRITERS = {
    "pi": "pi",
    "Qwen Code": "qwen",
    "Claude Code": "claude_code",
    "Codex": "codex",
    "Gemini CLI": "gemini",
    "OpenCode": "opencode",
    "Copilot CLI": "copilot",
}
"""The agents that we can drive, each with the module that reads what it saves."""

_STATUS_LINE = b"Exporting session"

LINES_TO_DETECT = 500
"""Bookkeeping can come before a transcript's first message, but not more of it than this."""


def readers() -> Iterator[type[Reader]]:
    for module, name in READERS:
        yield getattr(import_module(f"{__package__}.{module}"), name)


def reader_for(agent: str) -> type[Reader] | None:
    if module := _WRITERS.get(agent):
        reader: type[Reader] = getattr(import_module(f"{__package__}.{module}"), dict(READERS)[module])
        return reader
    return None


def begins_document(lines: Sequence[bytes]) -> bool:
    """Tell whether a file starts like one JSON value that is spread over its lines."""
    first = next(filter(bytes.strip, lines), b"").strip()
    return first == b"{" or first.startswith(_STATUS_LINE)


def as_one_record(lines: Sequence[bytes]) -> bytes | None:
    text = b"\n".join(lines)
    record = text[max(0, text.find(b"{")) :]
    value = mapping(parse_json(record))
    if any(reader.recognises([value]) for reader in readers()):
        return record
    return None


def detect(path: Path, lines: Sequence[bytes], *, complete: bool) -> Reader | None:
    """Return the reader for a file that starts with these lines, or None if it takes more of them to tell."""
    filled = list(islice((line for line in lines if line.strip()), LINES_TO_DETECT))
    records = []
    for line in filled:
        record = parse_json(line) if b"{" in line[:16] else None
        if isinstance(record, dict):
            records.append(record)
            for reader in readers():
                # A Markdown file that quotes a transcript is still Markdown.
                if reader.recognises(records) and not (_named_markdown(path) and b"{" not in filled[0][:16]):
                    return reader(path)
    if not complete and len(filled) < LINES_TO_DETECT:
        return None
    if not filled:
        raise UserError(tr("{path} is empty.", path=path))
    if _is_binary(b"".join(line[:4096] for line in filled[:64])):
        raise UserError(tr("{path} is a binary file, not a transcript or Markdown.", path=path))
    if (
        not _named_markdown(path)
        and begins_document(lines)
        and parse_json(b"{" + b"\n".join(lines).partition(b"{")[2]) is None
    ):
        raise UserError(tr("{path} is cut short or damaged: it is not valid JSON.", path=path))
    if _named_markdown(path) or (path.suffix.lower() in markdown.PLAIN_SUFFIXES and not records):
        return markdown.MarkdownReader(path)
    raise UserError(tr("{path} is in an unknown format: not a supported transcript, and not Markdown.", path=path))


def _named_markdown(path: Path) -> bool:
    return path.suffix.lower() in markdown.SUFFIXES


def _is_binary(sample: bytes) -> bool:
    return b"\0" in sample or sample.decode("utf-8", "replace").count("\ufffd") > max(8, len(sample) // 5)
