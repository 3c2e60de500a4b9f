"""A user's work, as a process that can be killed or denied its disk: `troubled_user SCENARIO PROJECT`."""

import asyncio
import itertools
import sys
from contextlib import contextmanager, suppress

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.draft import StoredDraft
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.settings import SettingsStore
from loop_desktop.library.marks import MarkStore
from tests.driving import fake_chat, turn, until

PADDING = " and so on" * 300


class Work:
    def __init__(self, chat):
        self.chat, self.settings, self.marks = chat, SettingsStore(), MarkStore(data_folder() / "library.json")

        self.draft = StoredDraft(lambda: None)

    def prefer(self, n):
        self.settings.change(editor=f"{n}{PADDING}")
        self.settings.save()
        self.settings.save()
        with suppress(UserError):
            self.marks.change("chat", name=f"{n}{PADDING}")

    async def step(self, n):
        self.prefer(n)
        await self.draft.keep_as(self.chat.id)
        self.draft.set(Prompt(f"{n}{PADDING}"))
        await turn(self.chat, f"turn {n}{PADDING}")


@contextmanager
def full_disk():
    """Writes stop part of the way through, as they do when the last block is taken."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only_home():
    modes = {path: path.stat().st_mode for path in (data_folder(), *data_folder().rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & 0o555)
    yield
    for path, mode in modes.items():
        path.chmod(mode)


def stored(folder):
    return sorted(path.read_bytes() for path in folder.rglob("*") if path.is_file())


async def main(scenario, project):
    async with fake_chat(project) as chat:
        work = Work(chat)
        if scenario == "endless":
            for n in itertools.count():
                await work.step(n)
                print(n, flush=True)
        await work.step(0)
        await until(lambda: list(data_folder().glob("drafts/*.json")))
        before = stored(data_folder())
        with {"full_disk": full_disk, "read_only_home": read_only_home}[scenario]():
            await work.step(1)
            await until(lambda: work.draft.problem and chat.conversation.problem.text, 20)
            print(work.settings.problem, work.draft.problem, chat.conversation.problem.text, sep="\n")
            assert stored(data_folder()) == before
        await chat.retry()
        work.prefer(1)
        await work.draft.flush()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
