"""The `changes`, `undo` and `redo` subcommands."""

from typing import TYPE_CHECKING

from loop_desktop.cli.common import ask_index, chat_named, chat_parser, complain, say, write_output
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.changes.command_line import Subject


def changes_command(arguments: list[str]) -> int:
    parser = chat_parser("changes", tr("List the files that a chat changed."))
    parser.add_argument("--turn", type=int, metavar="N", help=tr("default: the whole chat"))
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    form.add_argument("--patch", action="store_true", help=tr("print a patch that `git apply` takes"))
    options = parser.parse_args(arguments)
    from loop_desktop.changes import command_line

    subject = _subject(options.chat, options.turn)
    if options.patch:
        write_output(command_line.patch(subject, options.turn, complain), None)
    else:
        files = command_line.changed_files(subject, options.turn, complain)
        text = command_line.as_json(files) if options.json else command_line.as_lines(files)
        write_output(text.encode(errors="replace"), None)
    return 0


def undo_command(arguments: list[str]) -> int:
    parser = chat_parser("undo", tr("Undo one turn's changes to files, and keep everyone else's."))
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
    undo(subject, options.turn, chosen, say)
    return 0


def _terminal_agent_beside(subject: "Subject") -> str:
    from loop_desktop.chats.changes.terminal_agents import terminal_agent_in
    from loop_desktop.host.agent_names import agent_name
    from loop_desktop.library.library import Library

    folder = subject.require_folder()
    if subject.is_in_a_terminal_turn():
        return agent_name(subject.conversation.info.agent)
    library = Library()
    entry = terminal_agent_in(folder, subject.conversation.info.session_id, ask_index(library, library.entries))
    return agent_name(entry.agent) if entry else ""


def redo_command(arguments: list[str]) -> int:
    options = chat_parser("redo", tr("Redo the changes that a chat's latest undo removed.")).parse_args(arguments)
    from loop_desktop.changes.command_line import redo

    redo(_subject(options.chat, None), say)
    return 0


def _subject(name: str, turn: int | None) -> "Subject":
    from loop_desktop.changes.command_line import subject_of
    from loop_desktop.library.library import Library

    library = Library()
    entry = chat_named(name, library)
    conversation = library.read(entry)
    return subject_of(library.ledger_name(entry, conversation), conversation, turn)
