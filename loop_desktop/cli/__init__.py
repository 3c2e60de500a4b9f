"""The command line: arguments to a window or a subcommand. Everything heavy is imported on demand."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from loop_desktop import __version__
from loop_desktop.cli.common import (
    ONLY_HERE,
    PROGRAM,
    CommandParser,
    ask_index,
    complain,
    print_in_utf8,
    say,
    split_host,
    write_output,
)
from loop_desktop.cli.exporting import export_command
from loop_desktop.cli.history import bisect_command, history_command, hooks_command, mcp_command
from loop_desktop.cli.new_chat import add_new_chat_options, launch_request
from loop_desktop.cli.scripts import keep_command, run_command, send_command, status_command, stop_command
from loop_desktop.cli.undoing import changes_command, redo_command, undo_command
from loop_desktop.host.catalogue import take_up
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import hook_script, make_data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.plain_asyncio import load_plain_asyncio

if TYPE_CHECKING:
    from loop_desktop.library.entries import Entry

LOOP_SERVER = "http://127.0.0.1:3080"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        print_in_utf8()
        make_data_folder()
        if sys.platform == "win32" and "LOOP_DESKTOP_ASKPASS" in os.environ:
            # There, ssh runs this program itself with its question.
            return _askpass(arguments)
        host = ""
        if not set(arguments[:1]) & set(ONLY_HERE):
            host, arguments = split_host(arguments)
        if arguments and arguments[0] in SUBCOMMANDS:
            take_up()
            _follow_program()
            return _subcommand(arguments, host)
        return _window(arguments, host)
    except UserError as error:
        complain(str(error))
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain of it once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "PySide6":
            complain(tr("This needs Qt, and Loop Desktop was installed without it."))
        else:
            complain(tr("Unexpected failure: {error}", error=repr(error)))
    return 1


def _subcommand(arguments: list[str], host: str = "") -> int:
    if not host or "--help" in arguments:
        return SUBCOMMANDS[arguments[0]](arguments[1:])
    if arguments[0] in ONLY_HERE:
        CommandParser().error(tr("{name} takes no --host.", name=arguments[0]))
    if arguments[0] == "export":
        return export_command(arguments[1:], host)
    from loop_desktop.cli.hosts import run_on_host

    return run_on_host(host, arguments)


def _window(arguments: list[str], host: str) -> int:
    parser = CommandParser(
        prog=PROGRAM,
        description=tr("Read, watch and run your coding agents."),
        epilog=tr("Subcommands, each with its own --help: {names}.", names=", ".join(SUBCOMMANDS)),
    )
    parser.add_argument("path", nargs="?", type=Path, help=tr("a transcript, a Markdown file or a project folder"))
    driver = parser.add_mutually_exclusive_group()
    add_new_chat_options(parser, driver)
    driver.add_argument("--demo", action="store_true", help=tr("show a sample conversation"))
    driver.add_argument(
        "--connect", nargs="?", const=LOOP_SERVER, metavar="URL", help=tr("show a Loop server's newest chat")
    )
    parser.add_argument(
        "--host", metavar="NAME", help=tr("work on this machine: a saved one, or a destination of ssh’s")
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    options = parser.parse_args(arguments)
    if options.path and (options.demo or options.connect is not None):
        parser.error(tr("--demo and --connect take no path."))
    if options.host is not None:
        parser.error(tr("Write --host in full."))
    if host and (options.demo or options.connect is not None):
        parser.error(tr("--demo and --connect take no --host."))
    load_plain_asyncio()
    # Starting makes many lasting objects and no garbage. The window turns collection on again.
    gc.disable()
    request = launch_request(parser, options, host)
    if request.agent and not host:
        from loop_desktop.core.client.starting import start_core_ahead

        start_core_ahead()
    from msgspec.structs import replace

    from loop_desktop.host.processes import started_from_desktop
    from loop_desktop.ui.app.application import run

    server = LOOP_SERVER if options.connect == "" else options.connect or ""
    from_desktop = bool(request.path) and started_from_desktop()
    return run(replace(request, server=server, demo=options.demo, from_desktop=from_desktop))


def _list(arguments: list[str]) -> int:
    parser = CommandParser(prog=f"{PROGRAM} list", description=tr("List every saved chat, newest first."))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    parser.add_argument("--unreadable", action="store_true", help=tr("list the files that could not be read instead"))
    options = parser.parse_args(arguments)
    from loop_desktop.library.library import Library

    library = Library()
    return _print(ask_index(library, library.unreadable if options.unreadable else library.entries), options.json)


def _ask_library(name: str, arguments: list[str]) -> int:
    from loop_desktop.cli import library

    parser = CommandParser(prog=f"{PROGRAM} {name}", allow_abbrev=False, add_help=False)
    # People search for `-h`.
    spellings = ["--help"] if name == "search" else ["-h", "--help"]
    parser.add_argument(*spellings, action="help", help=tr("show this help message and exit"))
    write_output(library.QUESTIONS[name](parser, arguments, complain).encode(errors="replace"), None)
    return 0


def _print(items: Sequence["Entry"], as_json: bool) -> int:
    from loop_desktop.library import listing

    text = listing.as_json(items) if as_json else listing.as_lines(items)
    write_output(text.encode(errors="replace"), None)
    return 0


def _trust(arguments: list[str]) -> int:
    description = tr("Let agents and git run the hooks, plugins and servers that a folder holds now.")
    parser = CommandParser(prog=f"{PROGRAM} trust", description=description)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help=tr("default: the current folder"))
    parser.add_argument("--remove", action="store_true", help=tr("stop trusting it"))
    options = parser.parse_args(arguments)
    from loop_desktop.trust import command_line

    if options.remove:
        say(command_line.remove_trust(options.folder))
    else:
        say(command_line.trust(options.folder))
    return 0


def _serve(arguments: list[str]) -> int:
    description = tr("Run the chats in the background. It is started when needed, and exits when idle.")
    CommandParser(prog=f"{PROGRAM} serve", description=description).parse_args(arguments)
    load_plain_asyncio()
    import asyncio

    from loop_desktop.core.server.process import serve

    asyncio.run(serve())
    return 0


def _bridge(arguments: list[str]) -> int:
    if arguments and arguments[0] in SUBCOMMANDS:
        from loop_desktop.cli.hosts import run_for_client

        return run_for_client(arguments, _subcommand)
    description = tr("Join another computer to this one’s background process. It is what ssh starts.")
    CommandParser(prog=f"{PROGRAM} bridge", description=description).parse_args(arguments)
    load_plain_asyncio()
    import asyncio

    from loop_desktop.core.client.bridge import bridge

    asyncio.run(bridge())
    return 0


def _askpass(arguments: list[str]) -> int:
    if arguments in (["--help"], []):
        description = tr("Show one of ssh’s questions in the window.")
        CommandParser(prog=f"{PROGRAM} askpass", description=description).parse_args(["--help"])
    load_plain_asyncio()
    from loop_desktop.host.askpass import ask_window

    return ask_window(arguments[0])


def _index(arguments: list[str]) -> int:
    description = tr("Bring the search index up to date, printing progress as JSON lines.")
    CommandParser(prog=f"{PROGRAM} index", description=description).parse_args(arguments)
    from loop_desktop.library.library import Library
    from loop_desktop.library.worker import serve

    serve(Library().update)
    return 0


def _hook(arguments: list[str]) -> int:
    from loop_desktop.hooks.calling import main as call

    parser = CommandParser(prog=f"{PROGRAM} hook", description=tr("Take a checkpoint for an agent’s hook."))
    parser.add_argument("words", nargs="+")
    return call(parser.parse_args(arguments).words)


def _follow_program() -> None:
    """The window starts `index` as a subcommand, so this follows every way of starting the program."""
    if hook_script().exists():
        from loop_desktop.hooks.script import follow_program

        follow_program()


def _agent(arguments: list[str]) -> int:
    from loop_desktop.agent.main import main as serve

    return serve(arguments)


def _figures(arguments: list[str]) -> int:
    from loop_desktop.figures.worker import serve

    CommandParser(prog=f"{PROGRAM} figures", description=tr("Draw formulas and diagrams for the window.")).parse_args(
        arguments
    )
    return serve()


def _poster(arguments: list[str]) -> int:
    parser = CommandParser(prog=f"{PROGRAM} poster", description=tr("Save a video’s first frame for the window."))
    parser.add_argument("video", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args(arguments)
    from loop_desktop.ui.media.poster_worker import save_first_frame

    if not save_first_frame(options.video, options.picture):
        raise UserError(tr("No frame of {path} could be saved.", path=options.video))
    return 0


SUBCOMMANDS: dict[str, Callable[[list[str]], int]] = {
    "export": export_command,
    "list": _list,
    "search": partial(_ask_library, "search"),
    "usage": partial(_ask_library, "usage"),
    "trace": partial(_ask_library, "trace"),
    "changes": changes_command,
    "undo": undo_command,
    "redo": redo_command,
    "hooks": hooks_command,
    "history": history_command,
    "bisect": bisect_command,
    "mcp": mcp_command,
    "trust": _trust,
    "run": run_command,
    "send": send_command,
    "status": status_command,
    "stop": stop_command,
    "keep": keep_command,
    "serve": _serve,
    "bridge": _bridge,
    "askpass": _askpass,
    "index": _index,
    "agent": _agent,
    "figures": _figures,
    "poster": _poster,
    "hook": _hook,
}
