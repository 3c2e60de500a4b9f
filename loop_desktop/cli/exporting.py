"""The `export` subcommand."""

import argparse
from pathlib import Path

from loop_desktop.cli.common import PROGRAM, CommandParser, chat_named, complain, write_output
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

FORMATS = "txt", "md", "json", "html", "pdf", "png"
WIDTHS = range(320, 4001)


def export_command(arguments: list[str], host: str = "") -> int:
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
    from loop_desktop.export.secrets import mask_secrets
    from loop_desktop.library.library import Library
    from loop_desktop.timeline.message_rows import Display
    from loop_desktop.timeline.timeline import Timeline

    if chosen not in TEXT_FORMATS and not output:
        parser.error(tr("--format {format} needs -o FILE.", format=chosen))
    if host:
        return _export_from(host, options, chosen, output)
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
    _say_masked(masked)
    return 0


def _export_from(host: str, options: argparse.Namespace, chosen: str, output: Path | None) -> int:
    """The chat is that machine's, and the output this computer's."""
    from loop_desktop.cli.hosts import run_on_host

    switches = {"--tools": options.tools, "--thinking": options.thinking, "--keep-secrets": options.keep_secrets}
    words = ["--format", chosen, "--theme", options.theme, "--width", str(options.width)]
    words += [switch for switch, is_on in switches.items() if is_on]
    arguments = ["export", *words, "--", options.chat]
    if output is None:
        return run_on_host(host, arguments)
    if chosen in ("pdf", "png"):
        import asyncio

        from loop_desktop.cli.far_pictures import export_from

        _say_masked(asyncio.run(export_from(host, options.chat, output, words)))
        return 0
    data = bytearray()
    status = run_on_host(host, arguments, data.extend)
    if status == 0:
        write_output(bytes(data), output)
    return status


def _say_masked(count: int) -> None:
    from loop_desktop.export.secrets import masked_in_words

    if count:
        complain(tr("{masked} --keep-secrets keeps them.", masked=masked_in_words(count)))


def _is_part_of(output: Path, chat: Path) -> bool:
    folder = chat if chat.is_dir() else chat.parent
    if (folder / "meta.json").exists():
        files = [folder / "meta.json", folder / "messages.jsonl"]
    else:
        files = []
    return output.exists() and any(file.exists() and output.samefile(file) for file in (chat, *files))
