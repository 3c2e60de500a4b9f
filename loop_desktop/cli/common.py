"""What every subcommand uses: its parser, finding the chat that it names, and writing its output."""

import argparse
import io
import itertools
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeVar

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.library.entries import Entry
    from loop_desktop.library.library import Library

PROGRAM = "loop-desktop"
Answer = TypeVar("Answer")


ONLY_HERE = "serve", "bridge", "askpass", "index", "agent", "figures", "poster", "hook"
"""The subcommands that take no `--host`."""


class CommandParser(argparse.ArgumentParser):
    def format_help(self) -> str:
        if self.prog.partition(" ")[2] not in ("", *ONLY_HERE):
            self.epilog = tr("With --host NAME it works on that machine: a saved one, or a destination of ssh’s.")
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        complain(message)
        sys.exit(2)


def split_host(arguments: list[str]) -> tuple[str, list[str]]:
    """Return the value of `--host`, which may be anywhere before a `--`, and the other arguments."""
    for place, word in enumerate(itertools.takewhile(lambda word: word != "--", arguments)):
        option, is_joined, name = word.partition("=")
        if option == "--host":
            rest = arguments[place + 1 :]
            if rest and not is_joined:
                name = rest.pop(0)
            if not name.strip():
                CommandParser().error(tr("--host needs the name of a machine."))
            return name, arguments[:place] + rest
    return "", arguments


def print_in_utf8() -> None:
    """Give help and errors the encoding of all other output. Windows would use its code page for a pipe or a file."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def complain(message: str) -> None:
    print(f"{PROGRAM}: {' '.join(message.splitlines())}", file=sys.stderr)


def chat_named(name: str, library: "Library", *, titled: bool = False) -> "Entry":
    from loop_desktop.backends.acp.journal_files import journal_path
    from loop_desktop.library.entries import Entry

    if os.path.lexists(name) or not re.fullmatch(r"[\w-]+", name):
        return Entry(id="", file=str(Path(name).absolute()))
    # One of our own chats needs no index, which can take long to update, unless its title is wanted.
    if not titled and journal_path(name).exists():
        return Entry(id=name, file=str(journal_path(name).absolute()))
    return ask_index(library, lambda: library.find(name))


def ask_index(library: "Library", ask: Callable[[], Answer]) -> Answer:
    from loop_desktop.cli.library import from_index

    return from_index(library, ask, complain)


def chat_parser(name: str, description: str) -> CommandParser:
    parser = CommandParser(prog=f"{PROGRAM} {name}", description=description)
    parser.add_argument("chat", help=tr("a chat's file, or an id that `list` prints"))
    return parser


def say(line: str) -> None:
    write_output(line.encode(errors="replace") + b"\n", None)


def write_output(data: bytes, output: Path | None) -> None:
    from loop_desktop.host.atomic import write_atomically

    try:
        if output is None:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        elif output.exists() and not output.is_file():
            output.write_bytes(data)
        else:
            write_atomically(output, data, private=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        place = output or tr("Standard output")
        raise UserError(tr("{path} cannot be written: {reason}.", path=place, reason=reason(error))) from error
