"""The model sees `[key]` in place of a secret. What it writes back must not put that over the real one."""

import re
from pathlib import Path

from loop_desktop.host.errors import UserError
from loop_desktop.host.keys import MASK, known_keys, without_keys
from loop_desktop.host.language import tr

_MASK_ON_ITS_OWN = re.compile(r"(?:(?<![\w\])])|(?<=\\n))" + re.escape(MASK))
"""In code, `table[key]` is no mask."""
_LARGEST_WITH_KEYS = 1 << 20


def unmasked(new: bytes, old: bytes) -> bytes:
    """Return `new` with the secrets of `old`, which it replaces, in each line that the model copied with a mask."""
    originals: dict[bytes, set[bytes]] = {}
    for line in map(bytes.strip, old.splitlines()):
        originals.setdefault(_masked(line), set()).add(line)
    if all(lines == {shown} for shown, lines in originals.items()):
        return new
    restored = []
    for line in new.splitlines(keepends=True):
        candidates = originals.get(line.strip(), set())
        if len(candidates) == 1:
            line = line.replace(line.strip(), min(candidates))
        elif candidates or _MASK_ON_ITS_OWN.search(line.decode(errors="replace")):
            raise _would_overwrite()
        restored.append(line)
    return b"".join(restored)


def pattern_for(text: bytes) -> bytes:
    """Return a pattern for some text, in which a mask also matches any secret."""
    keys = [re.escape(key.encode()) for key in (*sorted(known_keys(), key=len, reverse=True), MASK)]
    return (b"(?:%s)" % b"|".join(keys)).join(map(re.escape, text.split(MASK.encode())))


def refuse_mask_over_secret(text: str, project: Path) -> None:
    """Refuse a command or a call that holds a mask and names a file with a secret. This waits for the disk."""
    if not _MASK_ON_ITS_OWN.search(text):
        return
    for word in set(re.findall(r"[\w./~@+-]+", text)):
        try:
            path = project / Path(word).expanduser()
            if not path.is_file():
                continue
            with path.open("rb") as file:
                content = file.read(_LARGEST_WITH_KEYS)
        except (OSError, RuntimeError):
            continue
        if _masked(content) != content:
            raise _would_overwrite()


def _masked(data: bytes) -> bytes:
    return without_keys(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _would_overwrite() -> UserError:
    return UserError(
        tr(
            "{mask} stands for a secret in that file, which this would overwrite. "
            "Use edit, and leave the secret out of oldText and newText.",
            mask=MASK,
        )
    )
