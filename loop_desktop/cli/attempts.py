"""`run` with several agents, and `keep`."""

import json
from collections.abc import Callable

from loop_desktop.cli.script_client import NEEDS_USER, connected, printable
from loop_desktop.core.client.core import Core
from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.requests import attempts, projects, worktrees
from loop_desktop.core.requests.attempts import Attempt, AttemptGroup, AttemptsOrder, Phase
from loop_desktop.core.state import FileAddress
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

Say = Callable[[str], None]


async def run_attempts(order: AttemptsOrder, say: Say, complain: Say, *, waits: bool, as_json: bool) -> int:
    async with connected(complain) as core:
        folder = (await core.open(order.source)).folder.path if order.source else order.project
        for contender in order.contenders:
            await projects.require_trust(core, folder, contender.choice)
        link = await core.background()
        group = await _settled(link, await attempts.start(link, order, core.launchers()), waits=waits)
    if as_json:
        say(json.dumps([_described(group, attempt) for attempt in group.attempts], indent=2))
    for attempt in group.attempts:
        if not as_json and (waits or attempt.phase is Phase.STARTED):
            say(printable(_line(group, attempt)) if waits else attempt.chat)
        if attempt.problem:
            complain(printable(f"{attempt.contender.name}: {attempt.problem}"))
    if waits and (waiting := [attempt for attempt in group.attempts if attempt.state == "waiting"]):
        complain(tr("The chat {id} is waiting for you. Open Loop Desktop to answer it.", id=waiting[0].chat))
        return NEEDS_USER
    return int(all(attempt.state in ("failed", "stopped") for attempt in group.attempts))


async def keep(address: FileAddress, say: Say, complain: Say) -> int:
    async with connected(complain) as core:
        chat = await core.open(address)
        if not (chat.folder.worktree and chat.folder.exists):
            raise UserError(tr("This chat has no worktree, so there is nothing to bring in."))
        await _require_git(core, chat.folder.project)
        plan, _ = await worktrees.plan_bringing_in(chat)
        if conflicts := [file.path for file in plan.files if file.conflict]:
            raise UserError(tr("Nothing was changed, because {paths} are in conflict.", paths=", ".join(conflicts)))
        chosen = {file.path for file in plan.files if not file.doubt}
        if chosen:
            await worktrees.change_main_checkout(chat, plan.token, chosen)
        else:
            complain(tr("There is nothing new to bring in."))
    for path in sorted(chosen):
        say(printable(path))
    if left := [*plan.left_out, *(file.path for file in plan.files if file.doubt)]:
        complain(printable(tr("These files are not brought in: {paths}", paths=", ".join(left))))
    return 0


async def _require_git(core: Core, folder: str) -> None:
    if question := await projects.question_before_git(core, folder):
        words = tr(
            "{folder} is not trusted, and these would run: {files}. To agree, run: loop-desktop trust",
            folder=folder,
            files=" ".join(question.files.split()),
        )
        raise UserError(words)


async def _settled(link: CoreLink, name: str, *, waits: bool) -> AttemptGroup:
    group = await attempts.news(link, name, None)
    while any(each.phase is Phase.MAKING or (waits and each.state == "running") for each in group.attempts):
        group = await attempts.news(link, name, group)
    return group


def _described(group: AttemptGroup, attempt: Attempt) -> dict[str, object]:
    return {
        "id": attempt.chat,
        "agent": attempt.contender.name,
        "title": group.title,
        "folder": attempt.folder,
        "state": "idle" if attempt.state == "stopped" else attempt.state,
        "check": attempt.check if attempt.check in ("passed", "failed") else None,
        "files": attempt.files,
        "added": attempt.added,
        "removed": attempt.removed,
        "seconds": attempt.milliseconds / 1000,
        "cost": attempt.cost,
    }


def _line(group: AttemptGroup, attempt: Attempt) -> str:
    described = _described(group, attempt)
    fields = [str(described[name] or "-") for name in ("id", "agent", "state", "check")]
    return "\t".join([*fields, f"+{attempt.added} -{attempt.removed}", " ".join(attempt.reply.split())])
