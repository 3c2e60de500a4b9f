"""The `export` subcommand."""

from pathlib import Path

from loop_desktop.cli.common import PROGRAM, CommandParser, chat_named, complain, write_output
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

FORMATS = "txt", "md", "json", "html", "pdf", "png"
WIDTHS = range(320, 4001)


def export_command(arguments: list[str]) -> int:
    parser = CommandParser(prog=f"{PROGRAM} export", description=tr("Write a chat out as text, data or a picture."))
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
    entry = chat_named(options.chat, library, titled=True)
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
    write_output(data, output)
    if masked:
        complain(tr("{masked} --keep-secrets keeps them.", masked=masked_in_words(masked)))
    return 0


def _is_part_of(output: Path, chat: Path) -> bool:
    folder = chat if chat.is_dir() else chat.parent
    if (folder / "meta.json").exists():
        files = [folder / "meta.json", folder / "messages.jsonl"]
    else:
        files = []
    return output.exists() and any(file.exists() and output.samefile(file) for file in (chat, *files))
