"""A Markdown file, shown as one reply."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from loop_desktop.backends.transcripts.reader import Reader
from loop_desktop.conversation.messages import Message, Role, Text

SUFFIXES = frozenset({".md", ".markdown", ".mdown", ".mkd", ".mdx"})
PLAIN_SUFFIXES = frozenset({".txt", ".text", ""})


class MarkdownReader(Reader):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._lines: list[bytes] = []
        self.history.describe(title=path.name.encode(errors="replace").decode(), project=str(path.parent))
        self._node = self.history.add(Message(self.history.next_key(), Role.ASSISTANT))

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        """Any text is Markdown, so this format goes by the file's name and is tried last."""
        return False

    def feed(self, lines: Sequence[bytes]) -> None:
        self._lines += lines

    def finish(self, tail: bytes) -> bool:
        text = b"\n".join([*self._lines, tail]).decode("utf-8", "replace").replace("\r\n", "\n")
        self.history.update(self._node, Message(self.history.messages[self._node].key, Role.ASSISTANT, (Text(text),)))
        return False
