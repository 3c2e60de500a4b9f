"""The command line: arguments to a window or a subcommand. Everything heavy is imported on demand."""

import argparse
import gc
import os
import re
import sys
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from loop_desktop import __version__
from loop_desktop.host.catalogue import take_up
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import make_data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.plain_asyncio import load_plain_asyncio

if TYPE_CHECKING:
    from loop_desktop.backends.address import FileAddress
    from loop_desktop.changes.command_line import Subject
    from loop_desktop.cli_driving import Script
    from loop_desktop.core.launch import LaunchRequest
    from loop_desktop.library.entries import Entry
    from loop_desktop.library.library import Library

PROGRAM = "loop-desktop"
LOOP_SERVER = "http://127.0.0.1:3080"
FORMATS = "txt", "md", "json", "html", "pdf", "png"
PERMISSIONS = "read-only", "workspace-write", "full-access"
WIDTHS = range(320, 4001)

Answer = TypeVar("Answer")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _complain(message)
        sys.exit(2)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        make_data_folder()
        if arguments and arguments[0] in SUBCOMMANDS:
            take_up()
            return SUBCOMMANDS[arguments[0]](arguments[1:])
        return _window(arguments)
    except UserError as error:
        _complain(str(error))
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain of it once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "PySide6":
            _complain(tr("This needs Qt, and Loop Desktop was installed without it."))
        else:
            _complain(tr("Unexpected failure: {error}", error=repr(error)))
    return 1


def _complain(message: str) -> None:
    print(f"{PROGRAM}: {' '.join(message.splitlines())}", file=sys.stderr)


def _window(arguments: list[str]) -> int:
    parser = _Parser(
        prog=PROGRAM,
        description=tr("Read, watch and drive your coding agents."),
        epilog=tr("Subcommands, each with its own --help: {names}.", names=", ".join(SUBCOMMANDS)),
    )
    parser.add_argument("path", nargs="?", type=Path, help=tr("a transcript, a Markdown file or a project folder"))
    driver = parser.add_mutually_exclusive_group()
    _add_new_chat_options(parser, driver)
    driver.add_argument("--demo", action="store_true", help=tr("show a sample conversation"))
    driver.add_argument(
        "--connect", nargs="?", const=LOOP_SERVER, metavar="URL", help=tr("show a Loop server's newest chat")
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    options = parser.parse_args(arguments)
    if options.path and (options.demo or options.connect is not None):
        parser.error(tr("--demo and --connect take no path."))
    load_plain_asyncio()
    # Starting makes many lasting objects and no garbage. The window turns collection on again.
    gc.disable()
    request = _launch_request(parser, options)
    if request.agent:
        from loop_desktop.core.client.starting import start_core_ahead

        start_core_ahead()
    from msgspec.structs import replace

    from loop_desktop.host.processes import started_from_desktop
    from loop_desktop.ui.app.application import run

    server = LOOP_SERVER if options.connect == "" else options.connect or ""
    from_desktop = bool(request.path) and started_from_desktop()
    return run(replace(request, server=server, demo=options.demo, from_desktop=from_desktop))


def _add_new_chat_options(parser: _Parser, driver: "argparse._MutuallyExclusiveGroup") -> None:
    driver.add_argument("--agent", metavar="NAME|COMMAND", help=tr("start a chat with this ACP agent"))
    driver.add_argument("--model", metavar="PROVIDER:NAME", help=tr("start a chat with the built-in agent"))
    parser.add_argument("--base-url", default="", metavar="URL", help=tr("default: the provider's own server"))
    parser.add_argument(
        "--environment-key",
        action=argparse.BooleanOptionalAction,
        help=tr("send the provider's key variable; default: only to the provider's own server"),
    )
    parser.add_argument("--permission", choices=PERMISSIONS, help=tr("default: read-only"))
    parser.add_argument("--mode", default="", metavar="NAME", help=tr("default: the agent's mode that asks first"))
    parser.add_argument("--prompt", default="", metavar="TEXT", help=tr("the new chat's first prompt"))
    parser.add_argument("--from", dest="source", metavar="CHAT", help=tr("carry this chat on: a file, or an id"))
    parser.add_argument("--turn", type=int, metavar="N", help=tr("keep turns 1 to N of it; default: all"))
    parser.add_argument("--worktree", action="store_true", help=tr("work in a new worktree of the project"))


def _launch_request(parser: _Parser, options: argparse.Namespace) -> "LaunchRequest":
    try:
        agent = _agent_of(options)
    except UserError as error:
        parser.error(str(error))
    path: Path | None = options.path or (Path() if agent else None)
    if agent and path and not path.is_dir():
        raise UserError(tr("{path} is not a folder. A new chat needs a project folder.", path=path))
    source = _source_of(options.source, options.turn) if options.source is not None else None
    if options.worktree and (options.path or not source):
        from loop_desktop.changes.worktrees.making import main_repository

        main_repository(str(path))
    from loop_desktop.core.launch import LaunchRequest

    if path:
        path = path.resolve() if agent else path.absolute()
    return LaunchRequest(
        path=str(path or ""),
        agent=agent,
        mode=options.mode,
        prompt=options.prompt,
        worktree=options.worktree,
        source=source,
        turn=options.turn,
        keeps_folder=bool(source) and not options.path,
    )


def _agent_of(options: argparse.Namespace) -> tuple[str, ...]:
    """Return the preset's id and the arguments of the agent that the options ask for, if any."""
    if options.model is None and (options.base_url or options.permission):
        raise UserError(tr("--base-url and --permission need --model."))
    if options.model is None and options.environment_key is not None:
        raise UserError(tr("--environment-key and --no-environment-key need --model."))
    if options.mode and options.agent is None:
        raise UserError(tr("--mode needs --agent."))
    if options.turn is not None and options.source is None:
        raise UserError(tr("--turn needs --from."))
    if options.turn is not None and options.turn < 1:
        raise UserError(tr("--turn must be at least 1."))
    if options.agent is not None:
        from loop_desktop.chats.agents import choice_named

        return choice_named(options.agent)
    if options.model is not None:
        from loop_desktop.chats.agents import built_in_with
        from loop_desktop.host.model_profiles import Profile

        provider, _, name = options.model.partition(":")
        if not name:
            raise UserError(tr("--model must be PROVIDER:NAME, such as ollama:qwen3."))
        permission = ["--permission", options.permission] if options.permission else []
        profile = Profile(provider, name, options.base_url, environment_key=options.environment_key)
        return *built_in_with(profile), *permission
    if options.prompt:
        raise UserError(tr("--prompt needs --agent or --model."))
    if options.worktree:
        raise UserError(tr("--worktree needs --agent or --model."))
    if options.source is not None:
        raise UserError(tr("--from needs --agent or --model."))
    return ()


def _source_of(name: str, turn: int | None) -> "FileAddress":
    """The chat is read here too, so that no window opens only to refuse it."""
    from loop_desktop.backends.address import FileAddress
    from loop_desktop.chats.branching.cuts import cut_after_turn
    from loop_desktop.library.library import Library

    library = Library()
    entry = _chat_named(name, library)
    cut_after_turn(library.read(entry), turn)
    return FileAddress(entry.file, entry.session)


def _export(arguments: list[str]) -> int:
    parser = _Parser(prog=f"{PROGRAM} export", description=tr("Write a chat out as text, data or a picture."))
    parser.add_argument("chat", help=tr("a transcript, a Markdown file, or an id that `list` prints"))
    parser.add_argument("--format", choices=FORMATS, help=tr("default: the output file's extension, else txt"))
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=tr("default: standard output"))
    parser.add_argument("--tools", action="store_true", help=tr("add every tool's parameters and output"))
    parser.add_argument("--thinking", action="store_true", help=tr("add each collapsed thinking row"))
    parser.add_argument("--theme", choices=("light", "dark"), default="light", help=tr("for pictures"))
    parser.add_argument("--width", type=int, default=900, metavar="PX", help=tr("for pictures; default: 900"))
    parser.add_argument("--keep-secrets", action="store_true", help=tr("do not mask passwords and keys"))
    options = parser.parse_args(arguments)
    output: Path | None = None if options.output == Path("-") else options.output
    suffix = output.suffix[1:].lower() if output else ""
    chosen = options.format or (suffix if suffix in FORMATS else "txt")
    if options.width not in WIDTHS:
        parser.error(tr("--width must be from {least} to {most}.", least=WIDTHS[0], most=WIDTHS[-1]))

    from loop_desktop.export.formats import TEXT_FORMATS, encoded
    from loop_desktop.export.secrets import mask_secrets, masked_in_words
    from loop_desktop.library.library import Library
    from loop_desktop.timeline.message_rows import Display
    from loop_desktop.timeline.timeline import Timeline

    if chosen not in TEXT_FORMATS and not output:
        parser.error(tr("--format {format} needs -o FILE.", format=chosen))
    library = Library()
    entry = _chat_named(options.chat, library, titled=True)
    conversation = library.read(entry)
    masked = 0
    if not options.keep_secrets:
        has_all = chosen == "json"
        masked = mask_secrets(conversation, tools=options.tools or has_all, thinking=options.thinking or has_all)
    timeline = Timeline(conversation, Display(thinking=options.thinking, all_tools=options.tools))
    if output and _is_part_of(output, entry.path):
        raise UserError(tr("{path} is the chat itself. Choose another output file.", path=output))
    if chosen in TEXT_FORMATS:
        data = encoded(chosen, timeline)
    elif chosen == "pdf":
        from loop_desktop.ui.printing.as_pdf import as_pdf

        data = as_pdf(timeline, options.theme)
    else:
        from loop_desktop.ui.printing.as_png import as_png

        data = as_png(timeline, options.theme, options.width)
    _write(data, output)
    if masked:
        _complain(tr("{masked} --keep-secrets keeps them.", masked=masked_in_words(masked)))
    return 0


def _chat_named(name: str, library: "Library", *, titled: bool = False) -> "Entry":
    from loop_desktop.backends.acp.journal_files import journal_path
    from loop_desktop.library.entries import Entry

    if os.path.lexists(name) or not re.fullmatch(r"[\w-]+", name):
        return Entry(id="", file=str(Path(name).absolute()))
    # One of our own chats needs no index, which can take long to update, unless its title is wanted.
    if not titled and journal_path(name).exists():
        return Entry(id=name, file=str(journal_path(name).absolute()))
    return _from_index(library, lambda: library.find(name))


def _is_part_of(output: Path, chat: Path) -> bool:
    folder = chat if chat.is_dir() else chat.parent
    if (folder / "meta.json").exists():
        files = [folder / "meta.json", folder / "messages.jsonl"]
    else:
        files = []
    return output.exists() and any(file.exists() and output.samefile(file) for file in (chat, *files))


def _from_index(library: "Library", ask: Callable[[], Answer]) -> Answer:
    from loop_desktop.cli_library import from_index

    return from_index(library, ask, _complain)


def _list(arguments: list[str]) -> int:
    parser = _Parser(prog=f"{PROGRAM} list", description=tr("List every saved chat, newest first."))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    parser.add_argument("--unreadable", action="store_true", help=tr("list the files that could not be read instead"))
    options = parser.parse_args(arguments)
    from loop_desktop.library.library import Library

    library = Library()
    return _print(_from_index(library, library.unreadable if options.unreadable else library.entries), options.json)


def _ask_library(name: str, arguments: list[str]) -> int:
    from loop_desktop import cli_library

    parser = _Parser(prog=f"{PROGRAM} {name}", allow_abbrev=False, add_help=False)
    # People search for `-h`.
    spellings = ["--help"] if name == "search" else ["-h", "--help"]
    parser.add_argument(*spellings, action="help", help=tr("show this help message and exit"))
    _write(cli_library.QUESTIONS[name](parser, arguments, _complain).encode(errors="replace"), None)
    return 0


def _print(items: Sequence["Entry"], as_json: bool) -> int:
    from loop_desktop.library import listing

    text = listing.as_json(items) if as_json else listing.as_lines(items)
    _write(text.encode(errors="replace"), None)
    return 0


def _changes(arguments: list[str]) -> int:
    parser = _chat_parser("changes", tr("List the files that a chat changed."))
    parser.add_argument("--turn", type=int, metavar="N", help=tr("default: the whole chat"))
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    form.add_argument("--patch", action="store_true", help=tr("print a patch that `git apply` takes"))
    options = parser.parse_args(arguments)
    from loop_desktop.changes import command_line

    subject = _subject(options.chat, options.turn)
    if options.patch:
        _write(command_line.patch(subject, options.turn, _complain), None)
    else:
        files = command_line.changed_files(subject, options.turn, _complain)
        text = command_line.as_json(files) if options.json else command_line.as_lines(files)
        _write(text.encode(errors="replace"), None)
    return 0


def _undo(arguments: list[str]) -> int:
    parser = _chat_parser("undo", tr("Take back one turn's changes to files, and keep everyone else's."))
    parser.add_argument("--turn", type=int, metavar="N", help=tr("default: the latest turn that changed files"))
    parser.add_argument("--dry-run", action="store_true", help=tr("only say what would be done"))
    parser.add_argument("--skip-conflicts", action="store_true", help=tr("leave files in conflict, and do the rest"))
    parser.add_argument("--all", action="store_true", help=tr("include changes that may be someone else's"))
    parser.add_argument(
        "--force", action="store_true", help=tr("undo even if an agent seems to be working there in a terminal")
    )
    options = parser.parse_args(arguments)
    from loop_desktop.changes.command_line import UndoOptions, undo

    subject = _subject(options.chat, options.turn)
    chosen = UndoOptions(options.dry_run, options.skip_conflicts, options.all)
    if not (options.force or options.dry_run):
        chosen = chosen._replace(other_agent=_terminal_agent_beside(subject))
    undo(subject, options.turn, chosen, _say)
    return 0


def _terminal_agent_beside(subject: "Subject") -> str:
    from loop_desktop.chats.changes.terminal_agents import terminal_agent_in
    from loop_desktop.host.agent_names import agent_name
    from loop_desktop.library.library import Library

    folder = subject.require_folder()
    library = Library()
    entry = terminal_agent_in(folder, subject.conversation.info.session_id, _from_index(library, library.entries))
    return agent_name(entry.agent) if entry else ""


def _redo(arguments: list[str]) -> int:
    options = _chat_parser("redo", tr("Take back a chat's latest undo.")).parse_args(arguments)
    from loop_desktop.changes.command_line import redo

    redo(_subject(options.chat, None), _say)
    return 0


def _trust(arguments: list[str]) -> int:
    description = tr("Let agents and git run the hooks, plugins and servers that a folder holds now.")
    parser = _Parser(prog=f"{PROGRAM} trust", description=description)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help=tr("default: the current folder"))
    parser.add_argument("--remove", action="store_true", help=tr("stop trusting it"))
    options = parser.parse_args(arguments)
    from loop_desktop.trust import command_line

    if options.remove:
        _say(command_line.remove_trust(options.folder))
    else:
        _say(command_line.trust(options.folder))
    return 0


def _chat_parser(name: str, description: str) -> _Parser:
    parser = _Parser(prog=f"{PROGRAM} {name}", description=description)
    parser.add_argument("chat", help=tr("a chat's file, or an id that `list` prints"))
    return parser


def _subject(name: str, turn: int | None) -> "Subject":
    from loop_desktop.changes.command_line import subject_of
    from loop_desktop.library.library import Library

    library = Library()
    entry = _chat_named(name, library)
    return subject_of(entry.path.stem, library.read(entry), turn)


def _say(line: str) -> None:
    _write(line.encode(errors="replace") + b"\n", None)


def _run(arguments: list[str]) -> int:
    parser = _Parser(prog=f"{PROGRAM} run", description=tr("Start a chat in the background, and print its id."))
    parser.add_argument("path", nargs="?", type=Path, metavar="DIR", help=tr("default: the current folder"))
    _add_new_chat_options(parser, parser.add_mutually_exclusive_group(required=True))
    parser.add_argument("--wait", action="store_true", help=tr("wait for the turn to end, and print the reply"))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    options = parser.parse_args(arguments)
    if not options.prompt.strip():
        parser.error(tr("Give a prompt with --prompt."))
    request = _launch_request(parser, options)
    return _drive(lambda script: script.run(request, waits=options.wait, as_json=options.json))


def _send(arguments: list[str]) -> int:
    parser = _chat_parser("send", tr("Send a prompt to a chat, or queue it if a turn is running."))
    parser.add_argument("text", help=tr("the prompt"))
    parser.add_argument("--wait", action="store_true", help=tr("wait for the turn to end, and print the reply"))
    options = parser.parse_args(arguments)
    if not options.text.strip():
        parser.error(tr("The prompt is empty."))
    address = _address_of(options.chat)
    return _drive(lambda script: script.send(address, options.text, waits=options.wait))


def _status(arguments: list[str]) -> int:
    parser = _Parser(prog=f"{PROGRAM} status", description=tr("List the chats whose agents are open now."))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    options = parser.parse_args(arguments)
    return _drive(lambda script: script.status(as_json=options.json))


def _stop(arguments: list[str]) -> int:
    parser = _Parser(prog=f"{PROGRAM} stop", description=tr("Stop a chat’s turn and its background jobs."))
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("chat", nargs="?", help=tr("a chat's file, or an id that `list` prints"))
    which.add_argument("--all", action="store_true", help=tr("stop every chat"))
    options = parser.parse_args(arguments)
    address = None if options.all else _address_of(options.chat)
    return _drive(lambda script: script.stop(address))


def _drive(work: Callable[["Script"], Coroutine[Any, Any, int]]) -> int:
    import asyncio

    from loop_desktop.cli_driving import Script

    return asyncio.run(work(Script(_say, _complain)))


def _address_of(name: str) -> "FileAddress":
    from loop_desktop.backends.address import FileAddress
    from loop_desktop.library.library import Library

    entry = _chat_named(name, Library())
    if not os.path.lexists(entry.file):
        raise UserError(tr("{path} does not exist.", path=entry.file))
    return FileAddress(entry.file, entry.session)


def _serve(arguments: list[str]) -> int:
    description = tr("Run the chats in the background. It is started when needed, and exits when idle.")
    _Parser(prog=f"{PROGRAM} serve", description=description).parse_args(arguments)
    load_plain_asyncio()
    import asyncio

    from loop_desktop.core.server.process import serve

    asyncio.run(serve())
    return 0


def _index(arguments: list[str]) -> int:
    description = tr("Bring the search index up to date, printing progress as JSON lines.")
    _Parser(prog=f"{PROGRAM} index", description=description).parse_args(arguments)
    load_plain_asyncio()
    from loop_desktop.library.library import Library
    from loop_desktop.library.worker import serve

    serve(Library().update)
    return 0


def _write(data: bytes, output: Path | None) -> None:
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


def _agent(arguments: list[str]) -> int:
    from loop_desktop.agent.main import main as serve

    return serve(arguments)


def _figures(arguments: list[str]) -> int:
    from loop_desktop.figures.worker import serve

    _Parser(prog=f"{PROGRAM} figures", description=tr("Draw formulas and diagrams for the window.")).parse_args(
        arguments
    )
    return serve()


SUBCOMMANDS: dict[str, Callable[[list[str]], int]] = {
    "export": _export,
    "list": _list,
    "search": partial(_ask_library, "search"),
    "usage": partial(_ask_library, "usage"),
    "trace": partial(_ask_library, "trace"),
    "changes": _changes,
    "undo": _undo,
    "redo": _redo,
    "trust": _trust,
    "run": _run,
    "send": _send,
    "status": _status,
    "stop": _stop,
    "serve": _serve,
    "index": _index,
    "agent": _agent,
    "figures": _figures,
}
