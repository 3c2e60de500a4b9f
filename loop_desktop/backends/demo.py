"""A made-up conversation that streams through the real pipeline and shows every kind of row."""

import asyncio
import base64
import json

from msgspec.structs import replace

from loop_desktop.backends.address import SampleAddress
from loop_desktop.backends.interface import Backend, Emit
from loop_desktop.conversation.branches import Branches, BranchLink, divider_key
from loop_desktop.conversation.changes import Restored, TurnChanges
from loop_desktop.conversation.delivery import Milestone, MilestoneKind, Milestones
from loop_desktop.conversation.events import End, Extend, Put, PutCall, Reset
from loop_desktop.conversation.messages import (
    Answered,
    Ending,
    File,
    FileChange,
    Image,
    Message,
    Notice,
    Role,
    Step,
    Text,
    ToolCall,
    ToolKind,
    ToolResult,
    ToolStatus,
    Verdict,
    with_result,
)
from loop_desktop.conversation.state import Activity, Info, Plan, Run, Timing
from loop_desktop.host.clock import now_ms
from loop_desktop.host.folders import bundled
from loop_desktop.host.language import tr

_PATCH = """@@ -2,3 +2,8 @@
 export async function send(hook, event) {
-  const response = await post(hook.url, event);
+  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
+    const response = await post(hook.url, event);
+    if (response.status < 500) return response;
+    await sleep(delay(attempt));
+  }
+  throw new DeliveryError(hook);
 }
"""
_STEPS = "Read the dispatcher", "Add a bounded backoff", "Run the tests"
_CHUNK = 14
_PROPOSAL = "### Retry failed deliveries\n\n1. Back off in `dispatcher.js`.\n2. Give up after **five** attempts."


def _call(name: str, kind: ToolKind, target: str, **arguments: object) -> ToolCall:
    return ToolCall(f"{name}:{target}", name, kind, target, arguments)


class DemoBackend(Backend):
    def __init__(self, pace: float = 1.0) -> None:
        """`pace` multiplies every pause."""
        self._pace = pace
        self._folder = bundled("resources") / "demo"
        self._playing: asyncio.Task[None] | None = None

    @property
    def address(self) -> SampleAddress:
        return SampleAddress()

    async def open(self, emit: Emit) -> None:
        self._emit = emit
        started = now_ms()
        emit(Info(title=tr("Sample conversation"), agent=tr("Sample"), project=str(self._folder)))
        note = tr("This is a sample. No agent is running, and nothing on this computer is changed.")
        picture = Image(
            "image/png", base64.b64encode((self._folder / "before.png").read_bytes()).decode(), "latency.png"
        )
        ask = Text("Webhooks are dropped when the receiver returns 503. Add retries and show me the effect.")
        log = "\n".join(f"09:{minute:02} POST /hooks/orders 503" for minute in range(24))
        answers = (Answered("How often may a delivery be retried?", "Five times"),)
        asked = ToolCall("question", "question", status=ToolStatus.SUCCESS, questions=answers)
        withdrawn = Message("withdrawn", Role.USER, (Text("Just turn the webhooks off."),), started)
        history = (
            Message(
                "first",
                Role.USER,
                (Text("Why do some webhooks never arrive?"), File("errors.log", "503\n503\n")),
                started,
            ),
            Message(
                "failed", Role.ASSISTANT, (), started, Ending.FAILED, "The model is overloaded. Try again shortly."
            ),
            Message(divider_key("sample"), Role.NOTICE, (), started, notice=Notice.FORK),
            Message("rewound", Role.NOTICE, notice=Notice.REWOUND, rewound=(withdrawn,)),
            Message("again", Role.USER, (Text(f"Try again. Here is the log:\n{log}"),), started),
            Message("stopped", Role.ASSISTANT, (Text("It looks as if"),), started, Ending.ABORTED),
            Message("shell", Role.NOTICE, (Text("grep -c 503 errors.log"), Text("2")), notice=Notice.SHELL),
            Message("command", Role.NOTICE, (Text("/compact"),), notice=Notice.COMMAND),
            Message("summary", Role.NOTICE, (Text("Some deliveries fail with **503**."),), notice=Notice.COMPACTION),
            Message("prompt", Role.USER, (picture, ask), started),
            Message("note", Role.NOTICE, (Text(note),)),
            Message(
                "planned", Role.ASSISTANT, (asked, Text(_PROPOSAL, verdict=Verdict.APPROVED)), started, Ending.CONTINUES
            ),
        )
        emit(Reset(history, (Timing("again", started, started + 5000, stopped=True), Timing("prompt", started))))
        emit(Run(Activity.PROMPT))
        self._playing = asyncio.create_task(self._play(started))

    async def close(self) -> None:
        if self._playing:
            self._playing.cancel()

    async def _play(self, started: int) -> None:
        self._plan(0)
        await self._say(
            "look", "**Finding where deliveries fail**\n\nA 503 is worth retrying; a 4xx is not.", thinking=True
        )
        await self._say("look", "I'll read the dispatcher and see who calls it.")
        source = (self._folder / "dispatcher.js").read_text("utf-8")
        await self._use("look", _call("read", ToolKind.READ, "dispatcher.js", path="dispatcher.js", offset=2), source)
        await self._use("look", _call("read", ToolKind.READ, "retry.js", path="retry.js"), "No such file", failed=True)
        deliveries = json.dumps({"failed": 39, "by_status": {"503": 37, "502": 2}, "receivers": ["billing", "mail"]})
        await self._use(
            "look", replace(_call("query", ToolKind.OTHER, ""), title="Count failed deliveries"), deliveries
        )
        search = replace(_call("grep", ToolKind.SEARCH, "send("), status=ToolStatus.SUCCESS)
        task = _call("task", ToolKind.TASK, "Find the callers", prompt="List every caller of send().")
        await self._use(
            "look", replace(task, child_session="sample", child_calls=(search,)), "Only the queue calls it."
        )
        self._emit(End("look", Ending.CONTINUES))
        self._plan(1)
        await self._say("fix", "Nothing retries. I'll add a bounded backoff, then run the tests.")
        edit = _call("edit", ToolKind.EDIT, "dispatcher.js", path="dispatcher.js")
        changes = (FileChange("dispatcher.js", patch=_PATCH), FileChange("NOTES.md", None, "Deliveries are retried.\n"))
        await self._use("fix", replace(edit, changes=changes), "Edited")
        self._plan(2)
        output = "".join(f"\x1b[32m✓\x1b[0m retries after {n} s \x1b[2m({n + 3} ms)\x1b[0m\n" for n in range(1, 15))
        await self._use("fix", _call("bash", ToolKind.COMMAND, "npm test", command="npm test"), output)
        self._emit(End("fix", Ending.CONTINUES))
        self._plan(3)
        self._emit(Put(Message("reply", Role.ASSISTANT, (), now_ms(), Ending.OPEN)))
        await self._say("reply", (self._folder / "reply.md").read_text("utf-8"))
        discarded = TurnChanges("prompt", restored=(Restored("sample", "discard", ("debug.js",)),))
        branches = Branches("stopped", (BranchLink("sample", tr("Sample")),))
        pushed = Milestones("prompt", (Milestone("sample", MilestoneKind.PUSH, subject="origin/retries"),))
        for event in (End("reply"), Timing("prompt", started, now_ms()), discarded, pushed, branches, Run()):
            self._emit(event)

    def _plan(self, current: int) -> None:
        statuses = (["completed"] * current + ["in_progress", "pending", "pending"])[:3]
        self._emit(Plan(tuple(map(Step, _STEPS, statuses))))

    async def _say(self, key: str, text: str, *, thinking: bool = False) -> None:
        for at in range(0, len(text), _CHUNK):
            await asyncio.sleep(0.04 * self._pace)
            self._emit(Extend(key, text[at : at + _CHUNK], thinking))

    async def _use(self, key: str, call: ToolCall, output: str, *, failed: bool = False) -> None:
        running = replace(call, status=ToolStatus.RUNNING)
        is_command = call.kind is ToolKind.COMMAND
        lines = output.splitlines(keepends=True) if is_command else []
        printed = (replace(running, result=ToolResult(call.id, text="".join(lines[:n]))) for n in range(1, len(lines)))
        started = now_ms()
        for state in (call, running, *printed):
            self._emit(PutCall(key, state))
            await asyncio.sleep((0.15 if is_command else 0.3) * self._pace)
        result = ToolResult(call.id, call.name, output, failed, (), 0 if is_command else None, now_ms() - started)
        self._emit(PutCall(key, with_result(call, result)))
