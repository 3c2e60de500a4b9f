"""One thing that a folder's own files would do."""

import hashlib
import json
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from loop_desktop.host.language import tr, translatable

_LARGEST_FILE = 1 << 20


class Effect(Enum):
    """Each value is what the user is told."""

    RUNS = translatable("Runs a program")
    SERVER = translatable("Starts an MCP server")
    REDIRECTS = translatable("Can send your requests and keys elsewhere")
    LOOSENS = translatable("Lets an agent act without asking")
    VARIABLES = translatable("Sets variables, which can run programs or send your keys elsewhere")
    CONFIGURES = translatable("Changes how an agent works")
    UNREADABLE = translatable("Cannot be checked, and may run programs")


class Risk(NamedTuple):
    file: Path
    effect: Effect
    detail: str = ""
    """The setting or command, as it is shown."""
    digest: str = ""
    """Stands for content that matters but is not shown. For an MCP server, it is the definition's fingerprint."""
    server: str = ""
    """The name of the MCP server that it is."""


def program_risk(file: Path) -> Risk:
    """Return the risk of a file that is code, in which any change matters."""
    try:
        with file.open("rb") as opened:
            return Risk(file, Effect.RUNS, digest=hashlib.file_digest(opened, "sha256").hexdigest())
    except OSError:
        return Risk(file, Effect.UNREADABLE)


def unreadable(file: Path) -> Risk:
    """Return the risk of a file that we cannot parse, although an agent might."""
    return program_risk(file)._replace(effect=Effect.UNREADABLE)


def text_of(file: Path) -> str:
    """Read a configuration file. Raise `OSError`, or `ValueError` if it is too large or not UTF-8."""
    with file.open("rb") as opened:
        data = opened.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise ValueError
    return data.decode("utf-8-sig")


def as_json(value: object) -> str:
    """Return a value on one line, with control and direction characters spelled out."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    if text.isprintable():
        return text
    return json.dumps(value, default=str)


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return as_json(text)


def in_words(risks: Iterable[Risk], folder: Path) -> str:
    """Name each file, from the folder if it lies inside, and say under it what it would do."""
    by_file: dict[Path, list[Risk]] = {}
    for risk in risks:
        by_file.setdefault(risk.file, []).append(risk)
    lines = []
    for file, its_risks in by_file.items():
        lines.append(printable(name_in(folder, file)))
        for risk in its_risks:
            parts = filter(None, (tr(risk.effect.value), printable(risk.detail)))
            lines.append("  " + ": ".join(parts))
    return "\n".join(lines)


def name_in(folder: Path, file: Path) -> str:
    if file.is_relative_to(folder):
        return file.relative_to(folder).as_posix()
    return str(file)
