"""The library against plain tools on the same files: `python -m benchmarks.library [CHATS [MEGABYTES]]`.

Times are CPU times, so that a busy machine changes the ratios little. Text is drawn from Python's own source files,
which gives it the vocabulary of real work on code.
"""

import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.library.chart import figures_of
from loop_desktop.library.library import Library
from loop_desktop.library.usage import totals

QUERIES = "needle1234x", "the", "socket timeout", "StreamReader", "os.path.join(", "缓存", "no_such_word_anywhere"
OVERRIDES = "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "LOOP_DATA_DIR", "OPENCODE_DB", "PI_CODING_AGENT_DIR"
MODEL = "claude-sonnet-4-5"
START = 1767323045678
HOT_FILE = "src/hot.py"
TIME = "2026-01-02T03:04:05.678Z"
USAGE = {"input": 1200, "output": 80, "cacheRead": 52000, "cacheWrite": 300, "totalTokens": 53580}

Record = dict[str, Any]


class Writer:
    """Turns with the proportions of a recorded session: a prompt, some steps with a tool call each, and a reply."""

    def __init__(self) -> None:
        files = sorted(Path(os.__file__).parent.glob("*.py")) + sorted(Path(asyncio.__file__).parent.glob("*.py"))
        self._corpus = "".join(file.read_text("utf-8", "replace") for file in files)
        self._random = random.Random(7)
        self._moments = random.Random(8)
        self._now = 0

    def usage(self) -> tuple[int, int, int, int]:
        return self._moments.randrange(2000), self._moments.randrange(150_000), self._moments.randrange(900), 80

    def time(self) -> int:
        """Records are some seconds apart, and now and then a day."""
        self._now += self._moments.randrange(1, 20_000) + 86_400_000 * (self._moments.random() < 0.004)
        return self._now

    def text(self, size: int) -> str:
        start = self._random.randrange(len(self._corpus))
        return self._corpus[start : start + 1 + int(self._random.expovariate(1 / size))]

    def name(self) -> str:
        return f"{self._random.getrandbits(96):024x}"

    def steps(self, chat: int) -> Iterator[tuple[str, str, Record, str]]:
        """Yield the role, the text, a call's arguments and its output."""
        self._now = START - (2000 - chat) * 4 * 3_600_000
        while True:
            yield "user", f"{self.text(200)} needle{chat}x" + " 清理缓存目录" * (chat % 50 == 0), {}, ""
            for step in range(5):
                edit = {"path": f"src/{self.name()[:4]}.py", "oldText": self.text(350), "newText": self.text(450)}
                if edit["path"] < "src/08":
                    edit["path"] = HOT_FILE
                arguments = edit if step % 3 == 1 else {"command": self.text(90)}
                yield "assistant", self.text(120), arguments, self.text(100 if step % 3 == 1 else 2200)
            yield "assistant", self.text(700), {}, ""

    def pi(self, chat: int) -> Iterator[Record]:
        yield {"type": "session", "version": 3, "id": self.name(), "cwd": f"/project/{chat % 40}"}
        parent = None
        for role, text, arguments, output in self.steps(chat):
            content: list[Record] = [{"type": "text", "text": text}]
            messages: list[Record] = [{"role": role, "content": content, "timestamp": self.time()}]
            if role == "assistant":
                usage = dict(zip(("input", "cacheRead", "cacheWrite", "output"), self.usage(), strict=True))
                usage |= {"totalTokens": sum(usage.values()), "cost": USAGE}
                stop = "toolUse" if arguments else "stop"
                messages[0] |= {"model": MODEL, "usage": usage, "stopReason": stop}
            if arguments:
                call, tool = self.name(), "edit" if "path" in arguments else "bash"
                content.append({"type": "toolCall", "id": call, "name": tool, "arguments": arguments})
                result = {"toolCallId": call, "toolName": tool, "content": [{"type": "text", "text": output}]}
                messages.append({"role": "toolResult", "isError": False, "timestamp": 1767323045678} | result)
            for message in messages:
                own = self.name()
                yield {"type": "message", "id": own, "parentId": parent, "timestamp": TIME, "message": message}
                parent = own

    def claude_code(self, chat: int) -> Iterator[Record]:
        shared = {"isSidechain": False, "userType": "external", "cwd": f"/project/{chat % 40}", "version": "2.1.33"}
        shared |= {"sessionId": self.name(), "gitBranch": "main", "timestamp": TIME}
        parent = None
        for role, text, arguments, output in self.steps(chat):
            kinds = "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"
            usage = dict(zip(kinds, self.usage(), strict=True)) | {"cache_creation": USAGE}
            reply = {"id": self.name(), "model": MODEL, "usage": usage}
            shared["timestamp"] = datetime.fromtimestamp(self.time() / 1000, UTC).isoformat(timespec="milliseconds")
            head = {"role": role, "stop_reason": None} | (reply if role == "assistant" else {})
            records: list[Record] = [{"type": role, "message": head | {"content": [{"type": "text", "text": text}]}}]
            if arguments:
                call, tool = self.name(), "Edit" if "path" in arguments else "Bash"
                use = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
                result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": output}]}
                hunk = {"oldStart": 1, "oldLines": 9, "newStart": 1, "newLines": 9, "lines": self.text(600).split("\n")}
                details = {"structuredPatch": [hunk]} if tool == "Edit" else {"stdout": output, "stderr": ""}
                records.append({"type": role, "message": head | {"content": [use]}})
                records.append({"type": "user", "message": result, "toolUseResult": details})
            for record in records:
                own = self.name()
                yield shared | record | {"uuid": own, "parentUuid": parent}
                parent = own


def write(path: Path, records: Iterator[Record], size: float) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        while size > 0:
            size -= file.write(json.dumps(next(records), ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
    return path


def cpu(action: Callable[[], object]) -> float:
    """Return the seconds that this process and its children spend on an action."""
    own, children = time.process_time(), sum(os.times()[2:4])
    action()
    return time.process_time() - own + sum(os.times()[2:4]) - children


def load_lines(files: list[Path]) -> None:
    for path in files:
        with path.open("rb") as file:
            for line in file:
                json.loads(line)


def measure_opening(folder: Path, megabytes: int = 100) -> dict[str, float]:
    ratios, writer = {}, Writer()
    for name, records in (("pi", writer.pi(1)), ("claude_code", writer.claude_code(1))):
        path = write(folder / f"{name}.jsonl", records, megabytes * 1e6)

        def ratio(path: Path = path) -> float:
            opening = cpu(lambda: asyncio.run(TranscriptBackend(path).open(Conversation().apply)))
            return opening / cpu(lambda: load_lines([path]))

        ratios[f"open_{name}_against_json_loads"] = median(ratio() for _ in range(3))
    return ratios


def measure(chats: int = 2000, megabytes: int = 1000) -> dict[str, float]:
    """Targets: search 20 times faster, indexing at most 8, size at most 1/2, no file opened, opening below 1."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ):
        home = Path(folder) / "home"
        for name in (*OVERRIDES, "XDG_DATA_HOME"):
            os.environ.pop(name, None)
        os.environ.update(HOME=str(home), USERPROFILE=str(home), LOOP_DESKTOP_HOME=str(Path(folder) / "ours"))
        return _measure_library(home, chats, megabytes) | measure_opening(Path(folder), megabytes // 10)


def write_library(home: Path, chats: int, megabytes: int) -> list[Path]:
    writer, files = Writer(), []
    for chat in range(chats):
        place, records = (".claude/projects", writer.claude_code) if chat % 2 else (".pi/agent/sessions", writer.pi)
        size = megabytes * 1e6 / chats * (0.2, 0.3, 0.5, 1, 3)[chat % 5]
        files.append(write(home / place / f"p{chat % 40}" / f"{chat}.jsonl", records(chat), size))
    return files


def _measure_library(home: Path, chats: int, megabytes: int) -> dict[str, float]:
    files, library = write_library(home, chats, megabytes), Library()
    loading, indexing = cpu(lambda: load_lines(files)), cpu(library.update)
    assert len(library.entries()) == chats
    with patch.object(Path, "open", autospec=True, side_effect=Path.open) as opened:
        rescanning = cpu(library.update)
    figures = {
        "first_indexing_against_json_loads": indexing / loading,
        "first_indexing_seconds": indexing,
        "index_size_against_files": _size(library.index_path.parent.iterdir()) / _size(iter(files)),
        "files_opened_by_a_rescan": sum(call.args[0].is_relative_to(home) for call in opened.call_args_list),
        "rescan_seconds": rescanning,
    }
    speedups = {}
    greps = []
    for query in QUERIES:
        # Counting keeps grep from stopping at a file's first match, and from paying for its output.
        command = ["grep", "-rFic", "--", query, str(home)]
        grep = cpu(lambda command=command: subprocess.run(command, stdout=subprocess.PIPE, check=False))
        exact = [word.replace("-rFic", "-rFc") for word in command]
        grep = min(grep, cpu(lambda exact=exact: subprocess.run(exact, stdout=subprocess.PIPE, check=False)))
        search = median(cpu(lambda query=query: library.search(query)) for _ in range(5))
        speedups[f"grep_against_search[{query}]"] = grep / search
        greps.append(grep)
    figures["counting_seconds"] = max(cpu(partial(library.search, query, counted=True)) for query in QUERIES)
    figures["grep_seconds"] = min(greps)
    figures |= _measure_answers(library, min(greps))
    return figures | speedups | {"grep_against_search": min(speedups.values())}


def _measure_answers(library: Library, grep: float) -> dict[str, float]:
    """The usage page is asked for all time, and the trace for the file that is changed most."""

    def page() -> None:
        uses = library.uses()
        total, chart = figures_of(uses, None, date(2026, 2, 1))
        assert total.listed
        assert chart.bars
        assert totals(uses, "project")

    hot = Path("/project/0") / HOT_FILE
    assert library.trace(hot).turns
    usage = median(cpu(page) for _ in range(5))
    trace = max(median(cpu(partial(library.trace, hot, line)) for _ in range(5)) for line in (None, "return"))
    return {"grep_against_usage": grep / usage, "grep_against_trace": grep / trace}


def _size(files: Iterator[Path]) -> int:
    return sum(file.stat().st_size for file in files)


if __name__ == "__main__":
    print(json.dumps({name: round(value, 3) for name, value in measure(*map(int, sys.argv[1:])).items()}, indent=2))
