"""The `hooks`, `history`, `bisect` and `mcp` subcommands."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from loop_desktop.cli.common import PROGRAM, CommandParser, ask_index, complain, say, write_output
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.chats.history.bisecting import Bisection

_LINES_OF_A_RUN = 20


def hooks_command(arguments: list[str]) -> int:
    description = tr("Take checkpoints for agents in your own terminal, so that their turns can be undone.")
    parser = CommandParser(prog=f"{PROGRAM} hooks", description=description)
    parser.add_argument("action", choices=("install", "remove", "status"))
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=tr("default: all that you use"))
    options = parser.parse_args(arguments)
    from loop_desktop.hooks import command_line

    try:
        agents = command_line.agents_named(options.agents)
    except UserError as error:
        parser.error(str(error))
    if options.action == "status":
        command_line.show_status(agents, say)
        return 0
    return 0 if command_line.switch(agents, say, complain, on=options.action == "install") else 1


def history_command(arguments: list[str]) -> int:
    parser = _folder_parser("history", tr("List every turn and edit in a folder, newest first."))
    parser.add_argument("--agent", default="", metavar="NAME", help=tr("only this agent’s turns"))
    parser.add_argument("--file", default="", metavar="PATH", help=tr("only what changed a path that holds this"))
    parser.add_argument("--limit", type=int, metavar="N", help=tr("print at most this many"))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    options = parser.parse_args(arguments)
    if options.limit is not None and options.limit < 1:
        parser.error(tr("--limit must be at least 1."))
    from loop_desktop.library import history_listing
    from loop_desktop.library.history import LATEST, HistoryFilter
    from loop_desktop.library.library import Library

    folder = _folder(options.folder)
    wanted = HistoryFilter(options.agent, history_listing.path_in(folder, options.file))
    library = Library()
    rows = ask_index(library, lambda: library.history(folder, LATEST, min(options.limit or LATEST, LATEST), wanted))
    shown = rows.rows[: options.limit]
    text = json.dumps(list(map(history_listing.fields_of, shown)), indent=2, ensure_ascii=False) + "\n"
    write_output((text if options.json else history_listing.as_lines(shown)).encode(errors="replace"), None)
    return 0


def bisect_command(arguments: list[str]) -> int:
    parser = _folder_parser("bisect", tr("Find the turn that broke a check, on a copy of the project."))
    parser.add_argument("--check", metavar="COMMAND", help=tr("a shell command; default: the project’s Test command"))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON object"))
    options = parser.parse_args(arguments)
    from loop_desktop.library import history_listing
    from loop_desktop.workspace.saved_commands import check_command
    from loop_desktop.workspace.worktrees import project_of

    folder = _folder(options.folder)
    check = check_command(project_of(str(folder))) if options.check is None else options.check
    if not check.strip():
        parser.error(tr("Give a command that fails now with --check."))
    bisection = _search(folder, check, is_quiet=options.json)
    progress = bisection.progress
    if progress.culprit is None:
        raise UserError(progress.words or tr("The search was stopped."))
    if options.json:
        fields = history_listing.fields_of(progress.culprit) | {"first": progress.is_first}
        say(json.dumps(fields, indent=2, ensure_ascii=False))
    else:
        say(history_listing.culprit_lines(progress.culprit, progress.words))
    return 0


def mcp_command(arguments: list[str]) -> int:
    parser = _folder_parser("mcp", tr("Serve search, trace, history and chats to an agent, as an MCP server."))
    parser.add_argument("--all-projects", action="store_true", help=tr("answer about every project, not just this one"))
    options = parser.parse_args(arguments)
    from loop_desktop.cli.mcp_server import serve

    serve(_folder(options.folder), is_everywhere=options.all_projects)
    return 0


def _folder_parser(name: str, description: str) -> CommandParser:
    parser = CommandParser(prog=f"{PROGRAM} {name}", description=description)
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR", help=tr("default: the current folder"))
    return parser


def _folder(name: str) -> Path:
    if not os.path.isdir(name):  # noqa: PTH112 (pathlib raises for a name that is too long)
        raise UserError(tr("The folder {path} does not exist.", path=name))
    return Path(os.path.realpath(name))


def _search(folder: Path, check: str, *, is_quiet: bool) -> "Bisection":
    """Print each run as it ends, with the end of its output, unless a script is to read the answer."""
    import asyncio

    from loop_desktop.chats.history.bisecting import Bisection
    from loop_desktop.chats.history.bisections import remember_check, search
    from loop_desktop.library.library import Library
    from loop_desktop.library.listing import printable

    printed = 0

    def print_news() -> None:
        nonlocal printed
        trials = bisection.progress.trials[printed:]
        if trials and trials[0].passed is not None and not is_quiet:
            verdict = tr("passed") if trials[0].passed else tr("failed")
            lines = bisection.outputs[printed].text().rstrip().splitlines()[-_LINES_OF_A_RUN:]
            say(printable([f"{verdict:8}{trials[0].title}", *(f"        {line}" for line in lines)]).rstrip("\n"))
            printed += 1

    library = Library()
    ask_index(library, library.entries)
    remember_check(folder, check)
    bisection = Bisection(folder, check, print_news)
    asyncio.run(search(bisection, library, folder))
    return bisection
