"""Which link destinations name a local file."""

import re
from urllib.parse import unquote

_DRIVE = re.compile(r"/?([A-Za-z]:[/\\].*)", re.S)
_NAME_AND_LINE = re.compile(r"[A-Z][A-Za-z]+:\d{1,6}")
"""Such as `Makefile:12`."""
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+-]*:")


def local_path(target: str) -> str:
    """Return the path that a destination names, decoded once, or nothing if it is no local file.

    A `file:` address on another host comes back as `//host/...`, so that it can be refused with a reason.
    """
    if address := re.fullmatch(r"file:(?://([^/]*))?(.*)", target, re.I | re.S):
        host = address[1] or ""
        target = address[2]
        if re.match(r"[A-Za-z]:", host):
            target = host + target
        elif host.lower() not in ("", "localhost"):
            target = f"//{host}{target}"
    elif target.startswith(("//", "#", "?")) or _has_scheme(target):
        return ""
    path = unquote(target)
    if drive := _DRIVE.match(path):
        path = drive[1]
    return "" if path.endswith(("/", "\\")) else path


def _has_scheme(target: str) -> bool:
    return bool(_SCHEME.match(target)) and not (_DRIVE.match(unquote(target)) or _NAME_AND_LINE.fullmatch(target))


def split_line(path: str) -> tuple[str, int]:
    """Separate the line that `a.py:12` or `a.py#L12` points to."""
    found = re.fullmatch(r"(.+?)(?::(\d{1,9})(?::\d+)?(?:-\d+)?|#L?(\d{1,9})[-\w]*)", path, re.S)
    return (found[1], int(found[2] or found[3])) if found else (path, 1)


def file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
