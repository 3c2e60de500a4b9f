"""A scripted ACP agent, for tests and benchmarks. Start it with `command()`; each line of a prompt is one step.

    say TEXT | think TEXT      one chunk (`\\n` is a line break); any other line is echoed as "You said: LINE"
    stream COUNT MS            COUNT chunks, MS apart; together they are `streamed(COUNT)`
    burst COUNT                the same with no pause
    run CODE COMMAND           a command that prints two lines and exits with CODE
    print KB MS                a command that prints `printed(KB)`, 20 KB at a time, over MS
    calls COUNT MS             COUNT reads in one batch, MS apart
    ask COMMAND                a command that needs approval; says "Allowed." or "Rejected."
    edit PATH [LINES]          the same for an edit
    really CODE                run Python code in the project, as a command that names no file
    write PATH TEXT            write a file, as an edit tool that names it
    usage USED SIZE | plan A,B | title TEXT | autocompact MS | sleep MS | raw JSON (any update)
    form JSON                  an elicitation with these parameters; says the answer. `withdrawn JSON` takes it back
    notify METHOD JSON         any notification
    request METHOD JSON        any request; says the answer
    propose MARKDOWN           a plan that needs approval
    job COMMAND                a command that is left running
    unprompted MS TEXT         says TEXT that long after the turn
    child COMMAND              a sub-agent asks to run a command, and the turn goes on without it
    overtake COMMAND           a sub-agent of Copilot's asks to run a command, and only then announces it
    wait                       go on until cancelled
    silence                    say nothing more, and ignore cancellation
    crash | garbage | fail TEXT | sign-in | nothing | stderr BYTES

`crash` and `silence` act only once if the agent is given `--once FILE`, so that a retry succeeds.
Flags: --steer OUTCOME, --signed-out, --log FILE, --script FILE (the steps for a review or a commit's message),
 --mute, --no-compact, --no-images, --no-load, --forget, --compact fail|wait.
"""

import argparse
import json
import os
import queue
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path


def command(*flags):
    return [sys.executable, "-S", __file__, *map(str, flags)]


def piece(n):
    return f"Piece {n:06} of the text"[:22] + ("\n\n" if n % 12 == 11 else ". ")


def streamed(count):
    return "".join(map(piece, range(count)))


def log_piece(n):
    """20 KB, as a development server would print them."""
    return "".join(f"\x1b[32m✓\x1b[0m {n:06}.{line:03} GET /api/items".ljust(97, ".") + "\n" for line in range(200))


def printed(kilobytes):
    return "".join(map(log_piece, range(kilobytes // 20)))


class Failure(Exception):
    pass


class FakeAgent:
    def __init__(self, flags):
        self.flags = flags
        self.session = ""
        self.values = {"model": "small", "mode": "ask", "effort": "low"}
        self.cancelled = threading.Event()
        self.answers = queue.Queue()
        self.lock = threading.Lock()

    def write(self, line):
        with self.lock:
            sys.stdout.buffer.write(line.encode() + b"\n")
            sys.stdout.buffer.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}))

    def update(self, kind, /, **fields):
        update = {"sessionUpdate": kind, **fields}
        self.send(method="session/update", params={"sessionId": self.session, "update": update})

    def say(self, text, kind="agent_message_chunk"):
        self.update(kind, content={"type": "text", "text": text})

    def options(self):
        offered = {"model": ("small", "large"), "mode": ("ask", "free"), "effort": ("low", "high")}
        return [
            {
                "id": name,
                "name": name.title(),
                "type": "select",
                "category": name.replace("effort", "thought_level"),
                "currentValue": self.values[name],
                "options": [{"value": value, "name": value.title()} for value in values],
            }
            for name, values in offered.items()
        ]

    def serve(self):
        for line in sys.stdin.buffer:
            message = json.loads(line)
            if self.flags.log:
                with self.flags.log.open("a") as log:
                    log.write(json.dumps({"pid": os.getpid(), "at": time.time(), **message}) + "\n")
            method = message.get("method")
            if method is None:
                self.answers.put(message.get("result", {}).get("outcome") or message.get("result") or message["error"])
            elif method == "session/cancel":
                self.cancelled.set()
            elif method == "session/prompt":
                self.cancelled.clear()
                threading.Thread(target=self.answer, args=(message,), daemon=True).start()
            elif "id" in message and not self.flags.mute:
                self.answer(message)

    def answer(self, message):
        method = message["method"].rpartition("/")[2]
        try:
            self.send(id=message["id"], result=getattr(self, "on_" + method)(message["params"]))
        except Failure as failure:
            self.send(id=message["id"], error={"code": failure.args[0], "message": failure.args[1]})
        if method in ("new", "load"):
            names = ["review"] if self.flags.no_compact else ["review", "compact"]
            commands = [{"name": name, "description": f"The agent's {name}"} for name in names]
            self.update("available_commands_update", availableCommands=commands)

    def on_initialize(self, params):
        prompts = {"image": not self.flags.no_images, "embeddedContext": True}
        able = {"loadSession": not self.flags.no_load, "promptCapabilities": prompts}
        ways = [{"id": "key", "name": "Set FAKE_KEY"}]
        if self.flags.signed_out:
            ways = [{"id": "key", "name": "API key", "_meta": {"api-key": {}}}]
            ways.append({"id": "login", "name": "Log in", "type": "terminal", "args": ["--login"]})
        steering = {"steering": {"supported": bool(self.flags.steer)}}
        return {"protocolVersion": 1, "agentCapabilities": able, "authMethods": ways, "_meta": steering}

    def on_authenticate(self, params):
        if params["_meta"]["api-key"]["apiKey"] != "the-right-key":
            raise Failure(-32603, "No such key")
        self.flags.signed_out = False
        return {}

    def on_steering(self, params):
        return {"outcome": self.flags.steer}

    def on_new(self, params):
        if self.flags.signed_out:
            print("debug: no token", file=sys.stderr, flush=True)
            raise Failure(-32000, "Authentication required")
        self.session = uuid.uuid4().hex
        return {"sessionId": self.session, "configOptions": self.options()}

    def on_load(self, params):
        if self.flags.forget:
            raise Failure(-32002, "No such session")
        self.session = params["sessionId"]
        self.say("A replayed prompt", "user_message_chunk")
        self.say("A replayed reply")
        return {"configOptions": self.options()}

    def on_set_config_option(self, params):
        self.values[params["configId"]] = params["value"]
        return {"configOptions": self.options()}

    def on_prompt(self, params):
        text = params["prompt"][0].get("text", "an attachment")
        if self.flags.script and "the attached changes.diff" in text:
            text = self.flags.script.read_text()
        for line in text.splitlines():
            word, _, rest = line.partition(" ")
            step = getattr(self, "do_" + word.lstrip("/").replace("-", "_"), None)
            step(rest) if step else self.say(f"You said: {line}")
            if self.cancelled.is_set():
                return {"stopReason": "cancelled"}
        return {"stopReason": "end_turn", "usage": {"totalTokens": 100}}

    def first_time(self):
        if not self.flags.once:
            return True
        first = not self.flags.once.exists()
        self.flags.once.touch()
        return first

    def do_say(self, text):
        self.say(text.replace("\\n", "\n"))

    def do_think(self, text):
        self.say(text.replace("\\n", "\n"), "agent_thought_chunk")

    def do_stream(self, rest):
        count, pause = map(int, rest.split())
        start = time.monotonic()
        for n in range(count):
            if self.cancelled.wait(max(0, start + n * pause / 1000 - time.monotonic())):
                return
            self.say(piece(n))

    def do_burst(self, count):
        self.do_stream(f"{count} 0")

    def do_run(self, rest):
        code, _, line = rest.partition(" ")
        call = uuid.uuid4().hex
        self.update("tool_call", toolCallId=call, kind="execute", status="in_progress", rawInput={"command": line})
        for data in ("one\n", "two\n"):
            self.update("tool_call_update", toolCallId=call, _meta={"terminal_output_delta": {"data": data}})
            time.sleep(0.02)
        ended = {"terminal_exit": {"exit_code": int(code)}}
        self.update("tool_call_update", toolCallId=call, status="completed", _meta=ended)

    def paced(self, count, milliseconds):
        start = time.monotonic()
        for n in range(count):
            if self.cancelled.wait(max(0, start + n * milliseconds / count / 1000 - time.monotonic())):
                return
            yield n

    def do_print(self, rest):
        kilobytes, milliseconds = map(int, rest.split())
        call = uuid.uuid4().hex
        self.update("tool_call", toolCallId=call, kind="execute", status="in_progress", rawInput={"command": "serve"})
        for n in self.paced(kilobytes // 20, milliseconds):
            self.update("tool_call_update", toolCallId=call, _meta={"terminal_output_delta": {"data": log_piece(n)}})
        self.update("tool_call_update", toolCallId=call, status="completed", _meta={"terminal_exit": {"exit_code": 0}})

    def do_calls(self, rest):
        count, pause = map(int, rest.split())
        for n in self.paced(count, count * pause):
            call = uuid.uuid4().hex
            self.update("tool_call", toolCallId=call, kind="read", status="in_progress", rawInput={"path": f"{n}.py"})
            self.update("tool_call_update", toolCallId=call, status="completed", rawOutput="pass")

    def do_really(self, code):
        call = uuid.uuid4().hex
        self.update("tool_call", toolCallId=call, kind="execute", status="in_progress", rawInput={"command": code})
        exec(code, {"os": os, "Path": Path})
        self.update("tool_call_update", toolCallId=call, status="completed")

    def do_write(self, words):
        name, _, text = words.partition(" ")
        file = Path(name).absolute()
        diff = {"type": "diff", "path": str(file), "oldText": file.read_text() if file.exists() else None}
        diff["newText"] = text.replace("\\n", "\n")
        file.write_bytes(diff["newText"].encode())
        self.update("tool_call", toolCallId=uuid.uuid4().hex, kind="edit", status="completed", content=[diff])

    def do_ask(self, line):
        self.approval(kind="execute", title=line, rawInput={"command": line})

    def do_edit(self, words):
        path, _, lines = words.partition(" ")
        diff = {"type": "diff", "path": path, "oldText": "one\ntwo\n", "newText": "one\n" + "2\n" * int(lines or 1)}
        self.approval(kind="edit", title="edit", content=[diff], rawInput={"path": path})

    def approval(self, **call):
        call["toolCallId"] = call_id = uuid.uuid4().hex
        self.update("tool_call", status="pending", **call)
        kinds = {"allow_once": "Allow once", "allow_always": "Always allow", "reject_once": "Reject"}
        options = [{"optionId": kind, "kind": kind, "name": name} for kind, name in kinds.items()]
        params = {"sessionId": self.session, "toolCall": call, "options": options}
        self.send(id=call_id, method="session/request_permission", params=params)
        outcome = self.answers.get()
        allowed = outcome.get("optionId", "").startswith("allow")
        self.update("tool_call_update", toolCallId=call_id, status="completed" if allowed else "failed")
        if outcome["outcome"] == "selected":
            self.say("Allowed." if allowed else "Rejected.")

    def do_notify(self, rest):
        method, _, params = rest.partition(" ")
        self.send(method=method, params={"sessionId": self.session} | json.loads(params))

    def do_request(self, rest):
        method, _, params = rest.partition(" ")
        self.send(id="own", method=method, params=json.loads(params))
        self.say(json.dumps(self.answers.get()))

    def do_form(self, text):
        self.send(id="form", method="elicitation/create", params={"sessionId": self.session} | json.loads(text))
        self.say(json.dumps(self.answers.get(), ensure_ascii=False))

    def do_withdrawn(self, text):
        threading.Timer(0.3, lambda: self.send(method="$/cancel_request", params={"requestId": "form"})).start()
        self.do_form(text)

    def do_propose(self, markdown):
        self.approval(kind="switch_mode", title="Approve", rawInput={"plan": markdown.replace("\\n", "\n")})

    def do_job(self, line):
        call = {"toolCallId": uuid.uuid4().hex, "kind": "execute", "rawInput": {"command": line}}
        self.update("tool_call", status="completed", rawOutput="Listening", **call)
        subprocess.Popen(["sh", "-c", line], stdout=subprocess.DEVNULL, start_new_session=True)

    def do_unprompted(self, rest):
        pause, _, text = rest.partition(" ")
        threading.Timer(int(pause) / 1000, self.say, [text]).start()

    def do_child(self, line):
        def finish():
            self.update("subagent_update", sessionId="child", state={"state": "idle", "stopReason": "end_turn"})

        self.update("subagent_update", sessionId="child", title="Helper", state={"state": "running"})
        call = {"toolCallId": "inner", "kind": "execute", "rawInput": {"command": line}}
        params = {"sessionId": "child", "toolCall": call, "options": [{"optionId": "yes", "kind": "allow_once"}]}
        self.send(id="child", method="session/request_permission", params=params)
        threading.Thread(target=lambda: self.answers.get() and finish(), daemon=True).start()

    def do_overtake(self, line):
        call = {"toolCallId": "inner", "kind": "execute", "rawInput": {"command": line}}
        params = {"sessionId": self.session, "toolCall": call, "options": [{"optionId": "yes", "kind": "allow_once"}]}
        self.send(id="early", method="session/request_permission", params=params)
        time.sleep(0.03)
        self.update("tool_call", **call, _meta={"github.com/copilot": {"agentId": "helper"}})
        self.answers.get()

    def do_usage(self, rest):
        used, size = map(int, rest.split())
        self.update("usage_update", used=used, size=size, cost={"amount": 0.25, "currency": "USD"})

    def do_plan(self, rest):
        self.update("plan", entries=[{"content": step, "status": "pending"} for step in rest.split(",")])

    def do_title(self, title):
        self.update("session_info_update", title=title)

    def do_raw(self, text):
        update = json.loads(text)
        self.update(update.pop("sessionUpdate"), **update)

    def do_autocompact(self, pause):
        self.update("compaction_update", compactionId="c", status="in_progress")
        if not self.cancelled.wait(int(pause) / 1000):
            summary = [{"type": "text", "text": "The summary."}]
            self.update("compaction_update", compactionId="c", status="completed", summary=summary)

    def do_compact(self, _):
        if self.flags.compact == "fail":
            raise Failure(-32603, "The summary was empty")
        self.do_autocompact(60_000 if self.flags.compact == "wait" else 50)

    def do_sleep(self, pause):
        self.cancelled.wait(int(pause) / 1000)

    def do_wait(self, _):
        self.cancelled.wait()

    def do_silence(self, _):
        if self.first_time():
            print("waiting for a lock", file=sys.stderr, flush=True)
            threading.Event().wait()

    def do_crash(self, _):
        if self.first_time():
            print("panic: out of cheese", file=sys.stderr, flush=True)
            os._exit(3)

    def do_garbage(self, _):
        self.write("Segmentation fault?")
        self.write("[1, 2]")

    def do_stderr(self, count):
        print("x" * int(count), file=sys.stderr, flush=True)

    def do_fail(self, text):
        raise Failure(-32603, text)

    def do_sign_in(self, _):
        raise Failure(-32000, "Authentication required")

    def do_nothing(self, _):
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for flag in ("--mute", "--no-compact", "--no-images", "--no-load", "--forget", "--signed-out"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--log", type=Path)
    parser.add_argument("--script", type=Path)
    parser.add_argument("--once", type=Path)
    parser.add_argument("--compact")
    parser.add_argument("--steer")
    FakeAgent(parser.parse_args()).serve()
