"""What a file claims to be by its name, and whether its first bytes agree."""

import re
import struct
from enum import Enum, auto

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

MOST_PIXELS = 64_000_000
LONGEST_SIDE = 32_767


class Kind(Enum):
    AUDIO = auto()
    VIDEO = auto()
    PDF = auto()
    OTHER = auto()


_FRAME = rb"\0*\xff[\xe0-\xff]"
_BOX = rb"....ftyp"
_OGG = rb"OggS"
_SIGNATURES = {
    "mp3": (Kind.AUDIO, _FRAME),
    "wav": (Kind.AUDIO, rb"(?:RIFF|RF64)....WAVE"),
    "m4a": (Kind.AUDIO, _BOX),
    "aac": (Kind.AUDIO, _FRAME + b"|ADIF|" + _BOX),
    "ogg": (Kind.AUDIO, _OGG),
    "oga": (Kind.AUDIO, _OGG),
    "flac": (Kind.AUDIO, rb"fLaC"),
    "mp4": (Kind.VIDEO, _BOX),
    "webm": (Kind.VIDEO, rb"\x1a\x45\xdf\xa3"),
    "mov": (Kind.VIDEO, rb"....(?:ftyp|moov|mdat|wide|free)"),
    "ogv": (Kind.VIDEO, _OGG),
    "pdf": (Kind.PDF, rb"%PDF-"),
}
_PLAYLIST = re.compile(rb"ffconcat|#EXTM3U|<MPD|<\?xml", re.I)
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def extension(name: str) -> str:
    found = re.search(r"\.(\w+)(?:[#?][^./\\]*)?$", name)
    return found[1].lower() if found else ""


def kind_of(name: str) -> Kind:
    return _SIGNATURES.get(extension(name), (Kind.OTHER,))[0]


def tag_length(head: bytes) -> int:
    """Return the length of a leading ID3 tag. Decoders skip it, so the signature that counts comes after it."""
    if len(head) < 10 or not head.startswith(b"ID3"):
        return 0
    size = sum((byte & 0x7F) << shift for byte, shift in zip(head[6:10], (21, 14, 7, 0), strict=True))
    return size + (20 if head[5] & 0x10 else 10)


def check_signature(name: str, head: bytes) -> None:
    entry = _SIGNATURES.get(extension(name))
    if not entry or not re.match(entry[1], head, re.S) or _PLAYLIST.match(head):
        raise UserError(tr("Its content is not {format}.", format=extension(name).upper()))


def image_format(data: bytes) -> str:
    """Return the one format that a decoder may take these bytes for, or refuse them."""
    try:
        name, width, height = _image_header(data)
    except (struct.error, IndexError) as error:
        raise UserError(tr("The image is damaged.")) from error
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise UserError(tr("It has too many pixels: {width} × {height}.", width=width, height=height))
    return name


def _image_header(data: bytes) -> tuple[str, int, int]:
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        width, height = struct.unpack_from(">II", data, 16)
        return "png", width, height
    if data.startswith((b"GIF87a", b"GIF89a")):
        width, height = struct.unpack_from("<HH", data, 6)
        return "gif", width, height
    if data.startswith(b"\xff\xd8\xff"):
        at = 2
        for _ in range(10_000):
            if data[at] == 0xFF and data[at + 1] in _JPEG_FRAMES:
                height, width = struct.unpack_from(">HH", data, at + 5)
                return "jpeg", width, height
            at += 1 if data[at] != 0xFF or data[at + 1] == 0xFF else 2 + struct.unpack_from(">H", data, at + 2)[0]
        raise IndexError
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        if data[12:16] == b"VP8X":
            return "webp", 1 + int.from_bytes(data[24:27], "little"), 1 + int.from_bytes(data[27:30], "little")
        if data[12:16] == b"VP8L":
            (bits,) = struct.unpack_from("<I", data, 21)
            return "webp", 1 + (bits & 0x3FFF), 1 + (bits >> 14 & 0x3FFF)
        width, height = struct.unpack_from("<HH", data, 26)
        return "webp", width & 0x3FFF, height & 0x3FFF
    raise UserError(tr("It is not a PNG, JPEG, GIF or WebP image."))
