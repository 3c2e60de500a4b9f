"""One session of the protocol test server, with a scripted model. Every method expects the server's lock.

Words in a prompt choose what the model does: `tool`, `approve`, `ask`, `exit` (a command that fails), `autocompact`,
`fail`, `refuse`, `hold` (stream a little, then wait for `release`) and `say:TEXT`.
Otherwise it streams "Reply to PROMPT", or in plan mode submits a plan.
"""

import collections
import json
import threading
import time
import uuid
from datetime import UTC, datetime

ATTACHED = "Attached UTF-8 text file (reference content):\n"


class Refusal(Exception):
    pass


class Stopped(Exception):
    pass


def require(condition, status, code):
    if not condition:
        raise Refusal(status, code)


def now():
    return int(time.time() * 1000)


def iso():
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def text(words):
    return {"type": "text", "text": words}


def content_of(words, images=(), files=()):
    if not images and not files:
        return words
    attached = [text(ATTACHED + json.dumps(file, separators=(",", ":"))) for file in files]
    return [*([text(words)] if words else []), *images, *attached]


class Channel:
    """A numbered stream of frames, with the buffer from which they are replayed."""

    def __init__(self, **identity):
        self.id, self.seq, self.identity = str(uuid.uuid4()), 0, identity
        self.buffer, self.readers = collections.deque(maxlen=256), []

    def frame(self, kind, **fields):
        data = json.dumps({"type": kind, "streamId": self.id, "seq": self.seq} | self.identity | fields)
        return f"id: {self.id}:{self.seq}\ndata: {data}\n\n".encode()

    def publish(self, kind, **fields):
        self.seq += 1
        self.buffer.append((self.seq, frame := self.frame(kind, **fields)))
        for reader in self.readers:
            reader.put(frame)

    def replay(self, cursor):
        stream, _, seq = (cursor or "").partition(":")
        if stream == self.id and seq.isdigit() and int(seq) < self.seq and self.buffer[0][0] <= int(seq) + 1:
            return [frame for number, frame in self.buffer if number > int(seq)]
        return []

    def cut(self):
        for reader in self.readers:
            reader.put(None)
        self.readers = []


class Session:
    def __init__(self, server, workspace):
        self.server, self.workspace, self.id = server, workspace, str(uuid.uuid4())
        self.messages, self.timings, self.skill_loads = [], [], []
        self.ran, self.decisions, self.answers = [], [], []
        self.title = self.pinned_at = self.compaction = self.budget = None
        self.unread = self.archived = self.pending_save = self.save_fails = self.released = False
        self.model, self.effort, self.preset = server.models[0], "default", "read-only"
        self.planning, self.compaction_fails, self.holds_compaction = {"mode": "execute", "plans": []}, False, False
        self.created = self.updated = iso()
        self.load()

    def load(self):
        self.channel, self.accepted, self.queue, self.running_tools = Channel(sessionId=self.id), {}, [], {}
        self.operation, self.outcome = "idle", "idle"
        self.draft = self.error = self.request_id = self.compacting = self.compaction_started = None
        self.approvals, self.questions = [], []
        self.can_resume = self.stopping = False

    def add_rounds(self, count):
        for _ in range(count):
            index, moment = len(self.messages), now()
            self.messages += [
                {"role": "user", "content": f"Prompt {len(self.prompt_indexes())}", "timestamp": moment},
                self.reply([text(f"Answer {len(self.prompt_indexes())}")], "stop"),
            ]
            self.timings.append({"userMessageIndex": index, "startedAt": moment - 5000, "finishedAt": moment})

    def prompt_indexes(self):
        return [index for index, message in enumerate(self.messages) if message["role"] == "user"]

    def window(self, end):
        prompts = [index for index in self.prompt_indexes() if index < end]
        start = prompts[-3] if len(prompts) >= 3 else 0
        return {"start": start, "total": len(self.messages), "userStart": max(0, len(prompts) - 3)}

    def snapshot(self):
        history, tools = self.window(len(self.messages)), {}
        shown = self.messages[history["start"] :]
        for message in shown:
            for block in message["content"] if message["role"] == "assistant" else ():
                if block["type"] == "toolCall":
                    view = {"id": block["id"], "name": block["name"], "args": block["arguments"], "status": "waiting"}
                    tools[block["id"]] = view | self.running_tools.get(block["id"], {})
            if message["role"] == "toolResult":
                status = "error" if message["isError"] else "success"
                tools.setdefault(message["toolCallId"], {}).update(status=status, result=message)
        state = {
            "messages": shown, "draft": self.draft, "isRunning": self.operation == "prompt", "listenerErrors": [],
            "hasPendingSave": self.pending_save, "unread": self.unread, "canResume": self.can_resume,
            "outcome": self.outcome, "error": self.error, "permissionPreset": self.preset,
            "title": self.title and {"text": self.title, "source": "user", "messageIndices": []},
            "pendingApprovals": self.approvals, "pendingUserInputs": self.questions, "queue": self.queue,
            "promptTimings": self.timings, "skillLoads": self.skill_loads, "contextBudget": self.budget,
            "compaction": self.compaction, "activeCompaction": self.compacting,
            "planning": self.planning, "compactionAvailable": self.compactable(),
        }  # fmt: skip
        snapshot = {
            "streamId": self.channel.id, "sessionId": self.id, "history": history, "model": self.model,
            "effort": self.effort, "operation": self.operation, "requestId": self.request_id, "tools": tools,
            "acceptedRequestIds": list(self.accepted), "compactionStartedAt": self.compaction_started,
            "draftIndex": self.draft and len(self.messages), "state": present(state), "addedLater": {},
        }  # fmt: skip
        return present(snapshot) | {"workspaceId": self.workspace}

    def summary(self):
        prompts = self.prompt_indexes()
        first = self.messages[prompts[0]]["content"] if prompts else None
        fields = {
            "id": self.id, "createdAt": self.created, "updatedAt": self.updated, "pinnedAt": self.pinned_at,
            "messageCount": len(self.messages), "userMessageCount": len(prompts), "unread": self.unread,
            "title": self.title or (first if isinstance(first, str) else None), "archived": self.archived,
            "isGenerating": self.operation == "prompt", "isWaitingForApproval": bool(self.approvals),
            "isWaitingForUserInput": bool(self.questions), "isPlanReady": bool(self.ready_plan()),
        }  # fmt: skip
        return present(fields) | {"workspaceId": self.workspace}

    def ready_plan(self):
        return next((plan for plan in self.planning["plans"] if plan["status"] == "ready"), None)

    def next_queued(self):
        free = [item for item in self.queue if not item.get("editing")]
        return min(free, key=lambda item: not item["steering"], default=None)

    def compactable(self):
        kept = self.compaction["firstKeptMessageIndex"] if self.compaction else 0
        return len([index for index in self.prompt_indexes() if index >= kept]) >= 2

    def checkpoint(self):
        self.compaction = {"id": str(uuid.uuid4()), "historyMessageCount": len(self.messages), "timestamp": now()}
        self.compaction["firstKeptMessageIndex"] = self.prompt_indexes()[-1]

    def publish_state(self):
        self.channel.publish("session.state", snapshot=self.snapshot())
        self.server.lists.publish("sessions.changed", workspaceId=self.workspace)
        self.server.lock.notify_all()

    def event(self, kind, **fields):
        index = {"messageIndex": len(self.messages)} if kind.startswith("message_") else {}
        self.channel.publish("loop.event", event={"type": kind, **fields}, **index)

    def store(self, message):
        if message["role"] != "assistant":
            self.event("message_start", message=message)
        self.event("message_end", message=message)
        self.messages.append(message)
        self.draft, self.updated = None, iso()

    def require_idle(self, saved=True):
        require(self.operation == "idle", 409, "session_busy")
        require(not (saved and self.pending_save), 409, "pending_save")

    def attended(self):
        return any(reader.approves for reader in self.channel.readers)

    def start(self, item):
        """Run a queue item, or with None resume the stopped task."""
        self.operation, self.outcome, self.error, self.budget = "prompt", "idle", None, None
        self.can_resume = self.stopping = False
        self.publish_state()
        threading.Thread(target=self._run, args=(item,), daemon=True).start()

    def abort(self):
        self.stopping = self.operation != "idle"
        self.server.lock.notify_all()
        self.server.lock.wait_for(lambda: self.operation == "idle")

    def release(self):
        with self.server.lock:
            self.released = True
            self.server.lock.notify_all()

    def pause(self, until=None):
        if until:
            self.server.lock.wait_for(lambda: self.stopping or until())
        else:
            self.server.lock.wait_for(lambda: self.stopping, self.server.pace)
        if self.stopping:
            raise Stopped

    def reply(self, content, reason):
        return {"role": "assistant", "content": content, "stopReason": reason, "model": "m", "timestamp": now()}

    def _run(self, item):
        with self.server.lock:
            self._attempt(item)
            while self.outcome == "success" and not self.stopping and (item := self.next_queued()):
                self.queue.remove(item)
                self.outcome = "idle"
                self.publish_state()
                self._attempt(item)
            self.operation, self.unread, self.pending_save = "idle", True, self.save_fails
            self.approvals, self.questions, self.running_tools, self.draft, self.compacting = [], [], {}, None, None
            self.event("agent_settled")
            self.publish_state()

    def _attempt(self, item):
        content = item["content"] if item else "the stopped task"
        words = content if isinstance(content, str) else content[0].get("text", "")
        if "refuse" in words.split():
            self.outcome, self.error = "error", "No usable model"
            return
        prompt = len(self.messages) if item else self.prompt_indexes()[-1]
        timing = {"id": str(uuid.uuid4()), "userMessageIndex": prompt, "startedAt": now()}
        timing["messageStartIndex"] = len(self.messages) + bool(item)
        self.timings.append(timing)
        self.event("prompt_timing", timing=timing)
        if item:
            self.ran.append(words)
            self.store({"role": "user", "content": content, "timestamp": now()})
        if item and item["skills"]:
            skills = [{"id": s["id"], "name": s["name"]} for s in self.server.skills if s["id"] in item["skills"]]
            self.skill_loads.append({"userTurn": len(self.prompt_indexes()) - 1, "skills": skills})
            self.event("skills_loaded", **self.skill_loads[-1])
        try:
            self.outcome = self._respond(words)
        except Stopped:
            if self.draft and (said := [block for block in self.draft["content"] if block.get("text")]):
                self.store(self.reply(said, "aborted"))
            for call in self.running_tools:
                self.store(self._result(call, "Run cancelled", True))
            self.outcome, self.error, self.can_resume, timing["stopped"] = "cancelled", "Run cancelled", True, True
        timing.update(finishedAt=now(), messageEndIndex=len(self.messages))
        self.event("prompt_timing", timing=timing)

    def _respond(self, prompt):
        words = prompt.split()
        self.budget = {"provider": self.model["provider"], "model": self.model["id"], "contextWindow": 1000}
        self.budget |= {"estimatedInputTokens": 250, "systemTokens": 50, "messageTokens": 150, "toolTokens": 50}
        self.event("context_budget", budget=self.budget)
        self.event("added_later", value=1)
        if "autocompact" in words:
            self.compacting = {"startedAt": now(), "historyMessageCount": len(self.messages)}
            self.event("compaction_start", **self.compacting)
            self._hold() if "hold" in words else self.pause()
            self.compacting = None
            self.checkpoint()
            self.event("compaction_end", checkpoint=self.compaction)
            words = []
        if self.planning["mode"] == "plan":
            return self._submit_plan(prompt)
        if {"tool", "approve", "ask", "exit"} & set(words):
            self._use_tool(words)
        answer = prompt.partition("say:")[2] or f"Reply to {prompt}"
        thinking = {"type": "thinking", "thinking": "Let me think."}
        self.draft = self.reply([], "pending")
        self.event("message_start", message=self.draft)
        for third in (1, 2, 3):
            self.draft = self.draft | {"content": [thinking, text(answer[: len(answer) * third // 3])]}
            self.event("message_update", message=self.draft, assistantMessageEvent={"type": "text_delta"})
            self._hold() if third == 1 and "hold" in words else self.pause()
        if "fail" in words:
            self.error = "The provider is down"
            self.store(self.draft | {"stopReason": "error", "errorMessage": self.error})
            return "error"
        self.store(self.draft | {"stopReason": "stop"})
        return "success"

    def _submit_plan(self, prompt):
        if earlier := self.ready_plan():
            earlier["status"] = "superseded"
        call, arguments = f"call-{len(self.messages)}", {"title": "The plan", "markdown": f"1. Do **{prompt}**"}
        self.store(
            self.reply([{"type": "toolCall", "id": call, "name": "submit_plan", "arguments": arguments}], "toolUse")
        )
        self.planning["plans"].append(arguments | {"id": call, "version": 1, "status": "ready"})
        self.event("planning_changed", planning=self.planning)
        self.store(self._result(call, "Submitted", False) | {"toolName": "submit_plan"})
        return "success"

    def _hold(self):
        self.pause(lambda: self.released)
        self.released = False

    def _use_tool(self, words):
        call, arguments, failed = f"call-{len(self.messages)}", {"command": "ls"}, False
        name, output = "bash", "notes.md"
        if "ask" in words:
            titles = "Which colour?", "What name?", "Anything else?"
            name, arguments = "request_user_input", {"questions": [{"title": title} for title in titles]}
        block = {"type": "toolCall", "id": call, "name": name, "arguments": arguments}
        self.store(self.reply([text("I will look."), block], "toolUse"))
        self.running_tools[call] = {"status": "running"}
        self.event("tool_execution_start", toolCallId=call, toolName=name, args=arguments)
        request = {"requestId": str(uuid.uuid4()), "sessionId": self.id, "createdAt": now()}
        if "tool" in words:
            self.pause()
        elif "exit" in words:
            failed, output = True, "Command exited with code 2\nthe helper exited with code 0"
        elif not self.attended():
            failed = True
        elif "approve" in words:
            operation = {"kind": "shell-unrestricted", "arguments": arguments}
            self.approvals = [request | {"toolCallId": call, "toolName": "bash", "operation": operation}]
            self.approvals[0]["reason"] = "It needs the network"
            self.publish_state()
            self.pause(lambda: not self.approvals)
            failed = self.decisions[-1] == "rejected"
        else:
            options = [{"id": "red", "label": "Red"}, {"id": "blue", "label": "Blue", "description": "Calm"}]
            colour = {"id": "colour", "text": "Which colour?", "options": options, "recommendedOptionId": "blue"}
            others = [{"id": "name", "text": "What name?"}, {"id": "more", "text": "Anything else?"}]
            request["questions"] = [colour, *others]
            self.questions = [request]
            self.publish_state()
            self.pause(lambda: not self.questions)
            output = json.dumps({"request": request, "outcome": "answered", "answers": self.answers})
        output = "Not allowed" if failed and "exit" not in words else output
        result = self._result(call, output, failed) | {"toolName": name}
        self.event("tool_execution_end", toolCallId=call, toolName=name, result=result, isError=failed)
        del self.running_tools[call]
        self.store(result)

    def _result(self, call, output, failed):
        fields = {"toolCallId": call, "toolName": "bash", "content": [text(output)], "isError": failed}
        return {"role": "toolResult", "timestamp": now()} | fields


def present(fields):
    return {name: value for name, value in fields.items() if value is not None}
