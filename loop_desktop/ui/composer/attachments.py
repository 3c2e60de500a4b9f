"""Images and text files for a prompt. What a file is follows from its content, never its name."""

import base64
import codecs
from itertools import count
from pathlib import Path

from loop_desktop.conversation.messages import PASTED, File, Image
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.decoding import encoding_of, mended
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

IMAGE_MIB = 10
TEXT_MIB = 2
LONGEST_PASTE = 100_000
"""Qt lays out a whole paragraph again for every key, so more bytes than this become an attachment."""
_SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
}


def load_attachment(path: Path) -> Image | File:
    """Return a picked or dropped file, or raise `UserError`."""
    try:
        if path.exists() and not path.is_file():
            raise UserError(tr("{name} is not a file.", name=path.name))
        with path.open("rb") as file:
            return attachment_from(path.name, file.read((IMAGE_MIB << 20) + 1))
    except OSError as error:
        raise UserError(tr("{path} could not be read: {reason}.", path=path, reason=reason(error))) from error


def attachment_from(name: str, data: bytes) -> Image | File:
    """Return pasted data, or raise `UserError`."""
    if not data:
        raise UserError(tr("{name} is empty.", name=name))
    if mime_type := _image_type(data):
        if len(data) > IMAGE_MIB << 20:
            raise UserError(tr("{name} is too large: an image may be up to {n} MiB.", name=name, n=IMAGE_MIB))
        return Image(mime_type, base64.b64encode(data).decode(), name)
    too_large = len(data) > TEXT_MIB << 20
    try:
        text = codecs.getincrementaldecoder(encoding_of(data))().decode(data[: TEXT_MIB << 20], final=not too_large)
    except UnicodeError:
        text = "\0"
    if "\0" in text or text.startswith("%PDF-"):
        raise UserError(tr("{name} is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image.", name=name))
    if too_large:
        raise UserError(tr("{name} is too large: a text file may be up to {n} MiB.", name=name, n=TEXT_MIB))
    return File(name, text, "text/plain")


def is_long_paste(text: str) -> bool:
    return len(text) > LONGEST_PASTE or len(text.encode(errors="replace")) > LONGEST_PASTE


def pasted_text(text: str, draft: Prompt) -> File:
    """Return a paste as an attachment. It could have been typed, so no rule for files applies to it."""
    taken = {part.name for part in draft.attachments}
    names = (tr("Pasted text {n}", n=number) for number in count(1))
    return File(next(name for name in names if name not in taken), mended(text), PASTED)


def _image_type(data: bytes) -> str:
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return "image/webp"
    return next((mime_type for start, mime_type in _SIGNATURES.items() if data.startswith(start)), "")
