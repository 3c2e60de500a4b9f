"""The `@` that names a file of the project in a draft."""

import re
from typing import NamedTuple


class TypedMention(NamedTuple):
    start: int
    """Where its `@` is."""
    query: str


def mention_at(text: str, cursor: int) -> TypedMention | None:
    """Return the mention that ends at the cursor. An `@` inside a word, as in an address, is none."""
    found = re.compile(r"(?<!\S)@(\S*)\Z").search(text, max(0, cursor - 500), cursor)
    return TypedMention(found.start(), found[1]) if found else None


def mention_of(path: str) -> str:
    """Return the text that replaces a mention once a file is chosen."""
    return f'@"{path}" ' if re.search(r"\s", path) else f"@{path} "
