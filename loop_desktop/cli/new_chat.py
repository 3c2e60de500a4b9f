"""The options that describe a new chat, for the window and for `run`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from loop_desktop.cli.common import CommandParser, chat_named
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.backends.address import FileAddress
    from loop_desktop.core.launch import LaunchRequest

PERMISSIONS = "read-only", "workspace-write", "full-access"


class _AddAgent(argparse.Action):
    """Besides the last `--agent`, keep all of them as `agents`, each with its mode."""

    def __call__(self, _: object, options: argparse.Namespace, name: object, __: object = None) -> None:
        options.agents = *options.agents, (name, "" if options.agents else options.mode)
        options.agent = name


class _SetMode(argparse.Action):
    def __call__(self, _: object, options: argparse.Namespace, mode: object, __: object = None) -> None:
        options.agents = *options.agents[:-1], *((name, mode) for name, _ in options.agents[-1:])
        options.mode = mode


def add_new_chat_options(parser: CommandParser, driver: "argparse._MutuallyExclusiveGroup") -> None:
    parser.set_defaults(agents=())
    driver.add_argument(
        "--agent", action=_AddAgent, metavar="NAME|COMMAND", help=tr("start a chat with this ACP agent")
    )
    driver.add_argument("--model", metavar="PROVIDER:NAME", help=tr("start a chat with the built-in agent"))
    parser.add_argument("--base-url", default="", metavar="URL", help=tr("default: the provider's own server"))
    parser.add_argument(
        "--environment-key",
        action=argparse.BooleanOptionalAction,
        help=tr("send the provider's key variable; default: only to the provider's own server"),
    )
    parser.add_argument("--permission", choices=PERMISSIONS, help=tr("default: read-only"))
    parser.add_argument(
        "--mode", action=_SetMode, default="", metavar="NAME", help=tr("default: the agent's mode that asks first")
    )
    parser.add_argument("--prompt", default="", metavar="TEXT", help=tr("the new chat's first prompt"))
    parser.add_argument("--from", dest="source", metavar="CHAT", help=tr("continue from this chat: a file, or an id"))
    parser.add_argument("--turn", type=int, metavar="N", help=tr("keep turns 1 to N of it; default: all"))
    parser.add_argument("--worktree", action="store_true", help=tr("work in a new worktree of the project"))


def launch_request(parser: CommandParser, options: argparse.Namespace, host: str = "") -> "LaunchRequest":
    try:
        agent = _agent_of(options)
    except UserError as error:
        parser.error(str(error))
    if host:
        return _request_for(host, agent, options)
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


def _request_for(host: str, agent: tuple[str, ...], options: argparse.Namespace) -> "LaunchRequest":
    """Nothing is looked for on this computer."""
    from loop_desktop.backends.address import FileAddress
    from loop_desktop.core.launch import LaunchRequest

    return LaunchRequest(
        path=options.path.as_posix() if options.path else "",
        agent=agent,
        machine=host,
        agent_name=options.agent or "",
        mode=options.mode,
        prompt=options.prompt,
        worktree=options.worktree,
        source=None if options.source is None else FileAddress(options.source),
        turn=options.turn,
        keeps_folder=options.source is not None and not options.path,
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
    entry = chat_named(name, library)
    cut_after_turn(library.read(entry), turn)
    return FileAddress(entry.file, entry.session)
