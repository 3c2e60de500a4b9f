"""The arguments of `run`, `send`, `status` and `stop`."""

import argparse
import os
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loop_desktop.cli.common import PROGRAM, CommandParser, chat_named, chat_parser, complain, say
from loop_desktop.cli.new_chat import add_new_chat_options, launch_request
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.backends.address import FileAddress
    from loop_desktop.cli.script_client import Script
    from loop_desktop.core.launch import LaunchRequest


def run_command(arguments: list[str]) -> int:
    parser = CommandParser(prog=f"{PROGRAM} run", description=tr("Start a chat in the background, and print its id."))
    parser.add_argument("path", nargs="?", type=Path, metavar="DIR", help=tr("default: the current folder"))
    add_new_chat_options(parser, parser.add_mutually_exclusive_group(required=True))
    parser.add_argument("--wait", action="store_true", help=tr("wait for the turn to end, and print the reply"))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    parser.add_argument("--check", metavar="COMMAND", help=tr("judge each agent’s attempt with this shell command"))
    options = parser.parse_args(arguments)
    if not options.prompt.strip():
        parser.error(tr("Give a prompt with --prompt."))
    request = launch_request(parser, options)
    if options.agents[1:] or options.check is not None:
        return _run_attempts(parser, options, request)
    return _drive(lambda script: script.run(request, waits=options.wait, as_json=options.json))


def keep_command(arguments: list[str]) -> int:
    import asyncio

    from loop_desktop.cli.attempts import keep

    options = chat_parser("keep", tr("Bring a worktree’s work into the main checkout.")).parse_args(arguments)
    return asyncio.run(keep(_address_of(options.chat), say, complain))


def send_command(arguments: list[str]) -> int:
    parser = chat_parser("send", tr("Send a prompt to a chat, or queue it if a turn is running."))
    parser.add_argument("text", help=tr("the prompt"))
    parser.add_argument("--wait", action="store_true", help=tr("wait for the turn to end, and print the reply"))
    options = parser.parse_args(arguments)
    if not options.text.strip():
        parser.error(tr("The prompt is empty."))
    address = _address_of(options.chat)
    return _drive(lambda script: script.send(address, options.text, waits=options.wait))


def status_command(arguments: list[str]) -> int:
    parser = CommandParser(prog=f"{PROGRAM} status", description=tr("List the chats whose agents are open now."))
    parser.add_argument("--json", action="store_true", help=tr("print a JSON list"))
    options = parser.parse_args(arguments)
    return _drive(lambda script: script.status(as_json=options.json))


def stop_command(arguments: list[str]) -> int:
    parser = CommandParser(prog=f"{PROGRAM} stop", description=tr("Stop a chat’s turn and its background jobs."))
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("chat", nargs="?", help=tr("a chat's file, or an id that `list` prints"))
    which.add_argument("--all", action="store_true", help=tr("stop every chat"))
    options = parser.parse_args(arguments)
    address = None if options.all else _address_of(options.chat)
    return _drive(lambda script: script.stop(address))


def _run_attempts(parser: CommandParser, options: argparse.Namespace, request: "LaunchRequest") -> int:
    import asyncio

    from loop_desktop.chats.agents import choice_named
    from loop_desktop.cli.attempts import run_attempts
    from loop_desktop.conversation.state import Prompt
    from loop_desktop.core.requests.attempts import MOST_ATTEMPTS, AttemptsOrder, Contender

    if len(options.agents) > MOST_ATTEMPTS:
        parser.error(tr("Up to {n} agents can try one prompt.", n=MOST_ATTEMPTS))
    contenders = [Contender(choice_named(name), mode) for name, mode in options.agents] or [Contender(request.agent)]
    prompt = Prompt(request.prompt)
    order = AttemptsOrder(request.path, prompt, contenders, options.check, source=request.source, turn=request.turn)
    return asyncio.run(run_attempts(order, say, complain, waits=options.wait, as_json=options.json))


def _drive(work: Callable[["Script"], Coroutine[Any, Any, int]]) -> int:
    import asyncio

    from loop_desktop.cli.script_client import Script

    return asyncio.run(work(Script(say, complain)))


def _address_of(name: str) -> "FileAddress":
    from loop_desktop.backends.address import FileAddress
    from loop_desktop.library.library import Library

    entry = chat_named(name, Library())
    if not os.path.lexists(entry.file):
        raise UserError(tr("{path} does not exist.", path=entry.file))
    return FileAddress(entry.file, entry.session)
