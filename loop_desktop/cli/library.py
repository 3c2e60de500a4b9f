"""The subcommands that ask the library a question: `search`, `usage` and `trace`. Their answers import on demand."""

import argparse
import os
import re
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.library.library import Library

Answer = TypeVar("Answer")
Complain = Callable[[str], None]
GROUPS = "day", "project", "agent", "model", "chat"


def from_index(library: "Library", ask: Callable[[], Answer], complain: Complain) -> Answer:
    from loop_desktop.library.index import IndexDamaged

    if library.marks.problem:
        complain(library.marks.problem)
    try:
        if problem := library.update().problem:
            complain(problem)
        return ask()
    except IndexDamaged:
        library.update()
        return ask()


def search(parser: argparse.ArgumentParser, arguments: list[str], complain: Complain) -> str:
    parser.description = tr("Search prompts, replies, thinking, tool calls and their output in all chats.")
    parser.add_argument("query", nargs="*", help=tr("words that must all be in one message, taken literally"))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    parser.add_argument("--limit", type=int, metavar="N", help=tr("print at most this many chats"))
    parser.add_argument("--project", default="", metavar="DIR|NAME", help=tr("only this project’s chats"))
    parser.add_argument("--agent", default="", metavar="NAME", help=tr("only this agent’s chats"))
    parser.add_argument("--since", type=_day, metavar="DATE", help=tr("from this day on, as YYYY-MM-DD"))
    parser.add_argument("--until", type=_day, metavar="DATE", help=tr("up to and including this day"))
    # People search for `--force` and `->`, so what is not one of our options is part of the query.
    options, dashed = parser.parse_known_args(arguments)
    query = " ".join(options.query + [word for word in dashed if word != "--"])
    if not query.strip():
        parser.error(tr("Give something to search for."))
    if options.limit is not None and options.limit < 1:
        parser.error(tr("--limit must be at least 1."))

    from loop_desktop.library import listing
    from loop_desktop.library.entries import SearchScope
    from loop_desktop.library.library import Library
    from loop_desktop.workspace.worktrees import project_of

    project = options.project
    if project in (".", "..") or Path(project).name != project:
        project = project_of(os.path.abspath(project))  # noqa: PTH100
    scope = SearchScope(project, options.agent, options.since, options.until)
    library = Library()
    hits = from_index(library, lambda: library.search(query, options.limit, scope, counted=True), complain)
    if not hits and (problem := listing.unmatched_filter(scope, library.entries())):
        complain(problem)
    return listing.as_json(hits) if options.json else listing.as_lines(hits)


def usage(parser: argparse.ArgumentParser, arguments: list[str], complain: Complain) -> str:
    parser.description = tr("Add up tokens and cost.")
    parser.add_argument("chat", nargs="?", help=tr("a chat's file, or an id that `list` prints"))
    parser.add_argument("--by", choices=GROUPS, default="day", help=tr("default: day"))
    parser.add_argument("--since", type=_day, metavar="DATE", help=tr("from this day on, as YYYY-MM-DD"))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    options = parser.parse_args(arguments)

    from loop_desktop.backends.acp.journal_files import is_journal
    from loop_desktop.library import command_line
    from loop_desktop.library.library import Library

    library = Library()
    name = options.chat
    if name and is_journal(Path(name)):
        name = Path(name).stem
    if name and (os.path.lexists(name) or not re.fullmatch(r"[\w-]+", name)):
        uses = command_line.uses_of_file(Path(name).absolute(), options.since)
    else:
        uses = from_index(library, lambda: library.uses(options.since, library.find(name) if name else None), complain)
    if options.json:
        return command_line.usage_as_json(uses, options.by)
    return command_line.usage_as_lines(uses, options.by)


def trace(parser: argparse.ArgumentParser, arguments: list[str], complain: Complain) -> str:
    parser.description = tr("List the turns that changed a file, or added one of its lines, newest first.")
    parser.add_argument("file", metavar="FILE[:LINE]")
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    options = parser.parse_args(arguments)

    from loop_desktop.library import listing
    from loop_desktop.library.library import Library
    from loop_desktop.library.trace import line_of

    path = Path(options.file)
    line = None
    numbered = re.fullmatch(r"(.+):(\d{1,12})", options.file)
    if numbered and not os.path.lexists(path):
        path = Path(numbered[1])
        line = line_of(path, int(numbered[2]))
    if path.is_dir():
        raise UserError(tr("{path} is a folder. Name one of its files.", path=path))
    library = Library()
    found = from_index(library, lambda: library.trace(path, line), complain)
    if not found.turns and not os.path.lexists(path):
        raise UserError(tr("{path} does not exist, and no chat is known to have changed it.", path=path))
    if options.json:
        return listing.as_json(found.turns)
    turns = listing.as_lines(found.turns) or tr("No chat is known to have changed this.") + "\n"
    return turns + "\n" + listing.printable(found.limits)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(tr("{text} is not a date such as 2026-01-31.", text=text)) from None


QUESTIONS = {"search": search, "usage": usage, "trace": trace}
