"""A tool call as it is pieced together from updates, any of which may be the first."""

import json
import re
import shlex
import time
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.acp.fields import Json, at, integer, objects, string, text_of
from loop_desktop.backends.tool_kinds import with_shared_kind
from loop_desktop.conversation.messages import (
    UNFINISHED,
    Answered,
    FileChange,
    Image,
    Text,
    ToolCall,
    ToolKind,
    ToolResult,
    ToolStatus,
)
from loop_desktop.conversation.output import grown
from loop_desktop.host.language import tr

LIVE_OUTPUT_MIB = 256

_KINDS = {"read": ToolKind.READ, "edit": ToolKind.EDIT, "execute": ToolKind.COMMAND}
_STATUSES = {
    "pending": ToolStatus.WAITING,
    "in_progress": ToolStatus.RUNNING,
    "completed": ToolStatus.SUCCESS,
    "failed": ToolStatus.ERROR,
    "stopped": ToolStatus.STOPPED,
    "rejected": ToolStatus.REJECTED,
}
_PATH_NAMES = ("path", "file_path", "filePath", "filepath")
_STREAMED = r'"(?:{})"\s*:\s*"((?:[^"\\]|\\u[0-9a-fA-F]{{4}}|\\[^u])*)'
_STREAMED_COMMAND = re.compile(_STREAMED.format("command"))
_STREAMED_PATH = re.compile(_STREAMED.format("|".join(_PATH_NAMES)))


class LiveCall:
    def __init__(self, call_id: str, project: str) -> None:
        self.key = ""
        """The message that shows it; a sub-agent's call has none."""
        self.asking = False
        self.cancelled = False
        self.rejected = False
        self.status = ToolStatus.WAITING
        self.description = ""
        """What the agent said of it before it ran."""
        self.children: dict[LiveCall, None] = {}
        """The calls of the sub-agent that it started."""
        self.proposal: Text | None = None
        self.questions: tuple[Answered, ...] = ()
        self.first_seen = time.monotonic()
        self._started: float | None = None
        self._duration: int | None = None
        self._id = call_id
        self._project = project
        self._name = ""
        self._title = ""
        self._first_title = ""
        self._kind = ""
        self._location = ""
        self._output = ToolResult(call_id)
        self._printed = 0
        self._child = ""
        self._arguments: Any = None
        self._exit_code: int | None = None
        self._images: tuple[Image, ...] = ()
        self._changes: tuple[FileChange, ...] = ()
        self._changes_approved = False

    @property
    def executes(self) -> bool:
        return _KINDS.get(self._kind) is ToolKind.COMMAND

    @property
    def unfinished(self) -> bool:
        return self.status in UNFINISHED

    def update(self, update: Json) -> None:
        self._describe(update)
        status = _STATUSES.get(string(update, "status"))
        if status and (status not in UNFINISHED or (self.unfinished and status is ToolStatus.RUNNING)):
            self.status = status
        if self.status is ToolStatus.RUNNING:
            self._started = self._started or time.monotonic()
        elif self._started and not self.unfinished and self._duration is None:
            self._duration = round(1000 * (time.monotonic() - self._started))
        if delta := string(update, "argumentsDelta"):
            self._arguments = string(self._arguments) + delta
        elif update.get("rawInput") is not None:
            self._arguments = update["rawInput"]
        if not self._changes_approved:
            self._changes = _changes(update) or self._changes
        self._child = string(update, "childSession") or self._child
        for code in (integer(update, "_meta", "terminal_exit", "exit_code"), integer(update, "exitCode")):
            self._exit_code = self._exit_code if code is None else code
        self._take_output(update)

    def ask(self, request: Json) -> ToolCall:
        """Keep what a permission request carried, and return the call exactly as it is asked for."""
        self._describe(request)
        self.description = text_of(_blocks(request)) or self.description
        if changes := _changes(request):
            # What follows is often only the replaced fragment.
            self._changes = changes
            self._changes_approved = True
        known = self._arguments
        self._arguments = request.get("rawInput") or known
        # Time spent waiting for the answer is not the call's own.
        self.asking = True
        self._started = None
        asked = self.call()
        if isinstance(known, dict) and len(known) > 1:
            self._arguments = known
        return replace(asked, status=ToolStatus.WAITING, result=None)

    def call(self) -> ToolCall:
        kind = _KINDS.get(self._kind, ToolKind.OTHER)
        name = self._name or {"execute": "bash"}.get(self._kind) or self._first_title or self._kind or "tool"
        creates = self._changes and not any(change.old_text or change.patch for change in self._changes)
        if kind is ToolKind.EDIT and (creates or name.lower() in ("write", "write_file")):
            kind = ToolKind.WRITE
        status = self._true_status(kind)
        result = None
        if self._output.text or self._images or status in (ToolStatus.SUCCESS, ToolStatus.ERROR):
            failed = status is ToolStatus.ERROR
            result = replace(
                self._output,
                name=name,
                is_error=failed,
                images=self._images,
                exit_code=self._exit_code,
                duration_ms=self._duration,
            )
        target = self._command() if kind is ToolKind.COMMAND else self._path()
        call = ToolCall(
            self._id, name, kind, target, self._arguments, status, result, self._title, self._changes, self._child
        )
        inner = (replace(child.call(), arguments=None, result=None, changes=()) for child in self.children)
        call = with_shared_kind(replace(call, child_calls=tuple(inner), asking=self.asking))
        if self.questions:
            # The result only repeats the answers, and some of those may be secret.
            return replace(call, questions=self.questions, result=None)
        return replace(call, proposal=self.proposal or call.proposal)

    def _true_status(self, kind: ToolKind) -> ToolStatus:
        if self.unfinished and self.asking:
            return ToolStatus.WAITING
        if self.unfinished:
            # The turn may be ended before the agent has reported the rejection.
            return ToolStatus.REJECTED if self.rejected else self.status
        # Some agents call a command that was killed, or that failed, completed.
        proven = self.status is ToolStatus.SUCCESS and (kind is not ToolKind.COMMAND or self._exit_code == 0)
        if self.rejected and not proven:
            return ToolStatus.REJECTED
        if self.cancelled and not proven:
            return ToolStatus.STOPPED
        if self._exit_code and self.status is ToolStatus.SUCCESS:
            return ToolStatus.ERROR
        return self.status

    def _describe(self, update: Json) -> None:
        self._name = self._name or string(update, "name")
        self._title = string(update, "title") or self._title
        self._first_title = self._first_title or self._title
        if not self._kind or string(update, "kind") not in ("", "other"):
            self._kind = string(update, "kind")
        self._location = next((string(place, "path") for place in objects(update, "locations")), self._location)

    def _take_output(self, update: Json) -> None:
        meta = update.get("_meta")
        blocks = _blocks(update)
        self._print(string(meta, "terminal_output_delta", "data") or string(meta, "terminal_output", "data"))
        text = string(update, "output") or text_of(blocks)
        if self.status is ToolStatus.WAITING:
            self.description = text or self.description
        elif text or not self._output.text:
            self._output = ToolResult(self._id, text=text or string(update, "rawOutput"))
            self._printed = 0
        self._images = tuple(filter(None, map(image_of, blocks))) or self._images

    def _print(self, text: str) -> None:
        if text and self._printed <= LIVE_OUTPUT_MIB << 20:
            self._printed += len(text.encode(errors="replace"))
            if self._printed > LIVE_OUTPUT_MIB << 20:
                text += "\n[{}]\n".format(tr("Output after the first {n} MiB is not kept.", n=LIVE_OUTPUT_MIB))
            self._output = grown(self._output, text)

    def _command(self) -> str:
        if self._arguments is None:
            return self._title if self._title != self._name else ""
        if isinstance(self._arguments, str):
            return _streamed(_STREAMED_COMMAND, self._arguments)
        command = at(self._arguments, "command") or at(self._arguments, "cmd")
        if isinstance(command, list):
            return shlex.join(map(str, command))
        return string(command)

    def _path(self) -> str:
        if isinstance(self._arguments, str):
            named = _streamed(_STREAMED_PATH, self._arguments)
        else:
            named = next(filter(None, (string(self._arguments, name) for name in _PATH_NAMES)), "")
        path = self._location or named or (self._changes[0].path if self._changes else "")
        inside = path and PurePath(path).is_relative_to(self._project)
        if inside:
            return str(PurePath(path).relative_to(self._project))
        return path


def image_of(block: Json) -> Image | None:
    data = string(block, "data")
    if data and block.get("type") == "image":
        return Image(string(block, "mimeType"), data)
    return None


def _blocks(update: Json) -> list[Json]:
    return [item["content"] for item in objects(update, "content") if isinstance(item.get("content"), dict)]


def _changes(update: Json) -> tuple[FileChange, ...]:
    return tuple(
        FileChange(string(item, "path"), patch=string(item, "patch"))
        if string(item, "patch")
        else FileChange(
            string(item, "path"),
            string(item, "oldText") or None,
            string(item, "newText"),
            whole=bool(at(item, "_meta", "loopDesktop", "wholeFile")),
        )
        for item in objects(update, "content")
        if item.get("type") == "diff"
    )


def _streamed(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text, 0, 4096)
    try:
        return str(json.loads(f'"{found[1]}"', strict=False)) if found else ""
    except ValueError:
        return ""
