"""Control characters in a chat's text, which a terminal would take for commands."""

import re

_C0 = bytes([*range(0x09), 0x0B, 0x0C, *range(0x0D, 0x20), 0x7F])
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)")
_C1 = re.compile(rb"\xc2([\x80-\x9f])")
_PICTURES = 0x2400
_PICTURE_OF_DELETE = "␡"


def without_controls(data: bytes) -> bytes:
    """Return UTF-8 with each control character as its visible sign, such as ␛ for Escape."""
    if len(data.translate(None, _C0)) < len(data):
        data = _CONTROL.sub(_picture, data)
    return with_c1_escaped(data)


def with_c1_escaped(data: bytes) -> bytes:
    """Spell out the second range of controls, which has no signs, as JSON would."""
    return _C1.sub(lambda found: b"\\u%04x" % found[1][0], data)


def _picture(found: re.Match[bytes]) -> bytes:
    if found[0] == b"\x7f":
        return _PICTURE_OF_DELETE.encode()
    return chr(_PICTURES + found[0][0]).encode()
