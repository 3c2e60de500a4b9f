"""A saved conversation on disk, whatever holds it, read a little at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.transcripts import formats, markdown
from loop_desktop.backends.transcripts.history import History
from loop_desktop.backends.transcripts.lines import LineFile
from loop_desktop.backends.transcripts.reader import Reader
from loop_desktop.conversation.messages import Notice, Text
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

SQLITE_MARK = b"SQLite format 3\0"
_CHILD_FILES = (
    "{stem}/subagents/**/agent-{id}.jsonl",
    "{stem}/subagents/**/agent-{id}.jsonl.zst",
    "../subagents/{stem}/agent-{id}.jsonl",
    "../subagents/{stem}/agent-{id}.jsonl.zst",
    "{id}.json",
    "*{id}.jsonl",
    "*{id}.jsonl.zst",
    "*/{id}.jsonl",
    "*/{id}.jsonl.zst",
)


class TranscriptSource(Protocol):
    history: History
    """Another object each time that the source has had to start again."""

    def watched(self) -> list[Path]:
        """Return the files that change when the conversation does."""

    def read(self) -> Iterator[float]:
        """Bring `history` up to date, yielding the fraction done after each short step. May raise `UserError`."""


def open_source(path: Path, session: str = "") -> TranscriptSource:
    """`session` picks one conversation of a database; the default is its newest."""
    if session or is_database(path):
        from loop_desktop.backends.transcripts.opencode_store import StoredSession

        return StoredSession(path, session)
    return TranscriptFile(_entrance(path))


def read_history(path: Path, session: str = "") -> History:
    source = open_source(path, session)
    for _ in source.read():
        pass
    return source.history


def find_child(parent: Path, child_id: str) -> FileAddress | None:
    """Return what holds a `ToolCall.child_session` of the transcript at `parent`."""
    if not re.fullmatch(r"[\w-]+", child_id):
        return None
    if is_database(parent):
        from loop_desktop.backends.transcripts.opencode_store import sessions

        return next(
            (FileAddress(str(parent), child_id) for session in sessions(parent) if session.id == child_id), None
        )
    from glob import escape

    searches = [
        (parent.parent, pattern.format(stem=escape(parent.name.partition(".json")[0]), id=child_id))
        for pattern in _CHILD_FILES
    ]
    if len(parent.parents) > 3 and parent.parents[3].name == "sessions":
        # Files sorted by day: the child may have begun on another.
        searches += [(parent.parents[3], f"*/*/*/*{child_id}.jsonl{packed}") for packed in ("", ".zst")]
    return next((FileAddress(str(found)) for folder, pattern in searches for found in folder.glob(pattern)), None)


def saved_file(agent: str, session: str) -> FileAddress | None:
    """Find the file in which an agent saves a session. This may block."""
    reader = formats.reader_for(agent)
    if reader is None or not session:
        return None
    files = [file for place in reader.places() for pattern in place.patterns for file in place.folder.glob(pattern)]
    for file in files:
        if file.suffix == ".db" and is_database(file) and (found := find_child(file, session)):
            return found
    # Gemini CLI puts only the start of the id in a name.
    named = [file for file in files if session in file.name or file.match(f"{session}/events.jsonl")]
    named = named or [file for file in files if file.stem.endswith(f"-{session[:8]}")]
    return FileAddress(str(max(named, key=_modified))) if named else None


def _modified(file: Path) -> int:
    return file.stat().st_mtime_ns


def is_database(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(SQLITE_MARK)) == SQLITE_MARK
    except OSError:
        return False


def _entrance(path: Path) -> Path:
    """A session that is a folder is entered by its `meta.json`, whichever of its files was named."""
    try:
        meta = (path.parent if path.name in ("messages.jsonl", "index.json") else path) / "meta.json"
        if meta.is_file() and meta.with_name("messages.jsonl").exists():
            return meta
        return path
    except OSError:
        return path


class TranscriptFile:
    def __init__(self, path: Path) -> None:
        self.history = History()
        self._file = LineFile(path)
        self._reader: Reader | None = None
        self._appendable = False

    @property
    def can_be_kept(self) -> bool:
        """Whether a pickled copy would read only what is appended."""
        return self._appendable and not self._file.is_compressed

    @property
    def is_one_file(self) -> bool:
        return self._reader is None or self._reader.is_one_file

    @property
    def trusted_size(self) -> int:
        """How much of the file the next `read` will not look at again."""
        return self._file.position if self._appendable else 0

    def start_again(self) -> None:
        self._appendable = False

    def was_rewritten(self) -> bool:
        return self._file.was_rewritten()

    def watched(self) -> list[Path]:
        return [self._file.path]

    def read(self) -> Iterator[float]:
        if not self._appendable or self._file.was_rewritten():
            self._file = LineFile(self._file.path)
            self._reader = None
        file = self._file
        undetected = []
        self._appendable = False
        is_document = False
        was_stopped = bool(file.excess)
        may_be_markdown = file.path.suffix.lower() in markdown.SUFFIXES | markdown.PLAIN_SUFFIXES
        for lines in file.read():
            if not may_be_markdown and not all(lines):
                lines = list(filter(None, lines))
            if self._reader is None and lines:
                undetected += lines
                is_document = is_document or formats.begins_document(undetected)
                self._reader = None if is_document else formats.detect(file.path, undetected, complete=False)
                lines = undetected
                if self._reader:
                    yield from (0.0 for _ in self._reader.read_earlier(lines))
            if self._reader:
                self._reader.feed(lines)
            yield file.position / max(file.size, file.position)
        if self._reader is None:
            if file.excess:
                raise UserError(tr("{path} cannot be read. {cause}", path=file.path, cause=file.excess))
            whole = [*undetected, file.tail]
            if formats.begins_document(whole) and (document := formats.as_one_record(whole)):
                undetected = [document]
                whole = undetected
                file.drop_tail()
            self._reader = formats.detect(file.path, whole, complete=True)
            assert self._reader
            yield from (0.0 for _ in self._reader.read_earlier(whole))
            self._reader.feed(undetected)
        if self._reader.finish(file.tail):
            file.drop_tail()
        yield from self._reader.read_elsewhere()
        if file.excess and not was_stopped:
            words = tr("The rest of this file is not shown. {cause}", cause=file.excess)
            self._reader.history.add_notice(Notice.INFO, (Text(words),), None)
        self.history = self._reader.history
        self._appendable = self._reader.appendable
