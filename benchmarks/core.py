"""What the link to the core costs: attaching to a running chat, and the bytes of a command's output."""

import asyncio
import json
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.live import until
from benchmarks.memory import write_journals
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import chats
from loop_desktop.core.state import FileAddress
from tests import fake_agent
from tests.core.clients import client, new_chat
from tests.cores import end_cores

ATTACHMENTS = 21
KILOBYTES = 10_000


async def attaching(journal: Path) -> float:
    """Return the milliseconds from connecting until a new client has the end of a running chat."""
    async with client() as first:
        chat = await first.open(FileAddress(str(journal)))
        await chat.send_prompt(Prompt("say Working\nwait"))
        await asyncio.sleep(3)
        taken = []
        for _ in range(ATTACHMENTS):
            start = time.perf_counter()
            async with client() as second:
                taken.append(time.perf_counter() - start)
                assert second.chats[0].conversation.running
        await chats.close(chat, only_if_idle=False)
    return 1000 * median(taken)


async def streamed_bytes(project: str) -> int:
    counts = []
    feed = asyncio.StreamReader.feed_data

    def counting(reader: asyncio.StreamReader, data: bytes) -> None:
        counts.append(len(data))
        feed(reader, data)

    async with client() as core:
        chat = await new_chat(core, project)
        with patch.object(asyncio.StreamReader, "feed_data", counting):
            await chat.send_prompt(Prompt(f"print {KILOBYTES} 5000"))
            await until(chat, lambda: not chat.state.is_working)
    return sum(counts)


async def measure(project: str) -> dict[str, float]:
    (small,) = write_journals(1, 0.1, project)
    base = await attaching(small)
    small.unlink()
    (large,) = write_journals(1, 100, project)
    attach = await attaching(large)
    printed = len(fake_agent.printed(KILOBYTES).encode())
    stream = await streamed_bytes(project)
    figures = {"attach": attach / base, "attach_ms": attach, "attach_base_ms": base}
    return figures | {"stream": stream / printed, "stream_mb": stream / 1e6, "stream_base_mb": printed / 1e6}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        try:
            print(json.dumps(asyncio.run(measure(folder)), indent=2))
        finally:
            end_cores(Path.home())
