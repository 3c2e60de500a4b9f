"""A model server on loopback that says what a test tells it to, in four wire formats.

    with ScriptedModel(lambda request: Reply("Hello.")) as model:
        run("loop-desktop", "agent", *model.arguments("anthropic"))

It refuses what `provider_rules` says that a real provider would.
Run with `python -m`, it prints its address and serves `edit_and_test`.
"""

import json
import select
import sys
import threading
import uuid
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from loop_desktop.host.shells import Dialect, system_shell
from tests import provider_rules
from tests.model_streams import FORMATS

PROVIDERS = "openai", "openai-responses", "anthropic"
_PATHS = {"/chat/completions": "openai", "/responses": "openai-responses", "/messages": "anthropic"}


@dataclass
class Call:
    name: str
    arguments: dict | str
    """A string is sent as it is, so it can be broken JSON."""
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:12]}")
    namespace: str = ""


@dataclass
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    thinking: str = ""
    stall: str = ""
    """Where to wait until the client hangs up or `release` is set: `start`, `thinking`, `text` or `arguments`."""
    cut: str = ""
    """Where to drop the connection: after the first piece of `thinking`, `text` or `arguments`."""
    cut_cleanly: bool = False
    """End the HTTP body properly at the cut, as a proxy does."""
    out_of_tokens: bool = False
    prompt_tokens: int = 100
    """What chat completions report."""
    piece: int = 12
    delay: float = 0
    """Seconds between pieces."""
    cached: int = 0
    """How many of the 100 input tokens were read from a cache."""
    events: list | None = None
    """Sent as they are, in place of all the above."""


@dataclass
class Failure:
    status: int
    message: str = "Scripted failure"
    retry_after: float | None = None
    metadata: dict | None = None


@dataclass
class Ollama:
    window: int
    capabilities: tuple[str, ...] = ("completion", "tools")
    loaded: str = ""


@dataclass
class Request:
    provider: str
    body: dict
    key: str
    messages: list[tuple[str, str]]
    """(role, text) in any format; roles are `system`, `user`, `assistant` and `tool`."""

    @property
    def system(self):
        return "\n".join(text for role, text in self.messages if role == "system")

    @property
    def prompt(self):
        """The newest thing that the user said."""
        return next((text for role, text in reversed(self.messages) if role == "user"), "")

    @property
    def results(self):
        """The tool results since the newest prompt."""
        start = max((i for i, (role, _) in enumerate(self.messages) if role == "user"), default=0)
        return [text for role, text in self.messages[start:] if role == "tool"]

    @property
    def tools(self):
        """Empty in a request for a summary."""
        groups = self.body.get("tools") or ()
        tools = [
            tool for group in groups for tool in group.get("functionDeclarations") or group.get("tools") or [group]
        ]
        return [tool.get("function", tool).get("name") for tool in tools]


def in_turn(*replies):
    """Return a script that answers a prompt with `replies`, moving on as the results of their calls come back."""

    def script(request):
        answered = len(request.results)
        for reply in replies:
            if answered <= 0:
                return reply
            answered -= len(reply.calls)
        return replies[-1]

    return script


def edit_and_test(request):
    """Write a file with a fault, mend it and check it."""
    if not request.tools:
        return Reply("The user wanted greeting.txt, and it is done.")
    write = Call("write", {"path": "greeting.txt", "content": "helo\n"})
    edit = Call("edit", {"path": "greeting.txt", "edits": [{"oldText": "helo", "newText": "hello"}]})
    reader = "type" if system_shell().dialect in (Dialect.CMD, Dialect.POWERSHELL) else "grep hello"
    check = Call("bash", {"command": f"{reader} greeting.txt"})
    return in_turn(
        Reply("I will write the greeting.", [write], thinking="A new file is needed."),
        Reply("I will mend the spelling and check it.", [edit, check]),
        Reply("The greeting is written and checked."),
    )(request)


class ScriptedModel:
    """Answers each `Request` with the `Reply` or `Failure` that `script` returns. `script` may be replaced.

    With no `models`, it goes by any name. `refusals` lists the providers' rules that requests have broken.
    """

    def __init__(
        self, script=edit_and_test, *, models=("scripted",), key=None, context_window=None, port=0, strict=True
    ):
        self.strict, self.refusals = strict, []
        self.ollama = None
        """With an `Ollama`, it also answers as that server does."""
        self.script, self.models, self.key, self.context_window = script, models, key, context_window
        self.requests = []
        self.stalled, self.release, self.hung_up = threading.Event(), threading.Event(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.model = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def arguments(self, provider="openai", name="scripted"):
        """Return what points `loop-desktop agent` at this server."""
        return ["--model", f"{provider}:{name}", "--base-url", self.origin if provider == "anthropic" else self.url]

    def close(self):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        model, path = self.server.model, self.path.partition("?")[0]
        if self._refuse_key():
            return
        if path == "/v1/models":
            window = {"context_length": model.context_window} if model.context_window else {}
            self._json(200, {"object": "list", "data": [{"id": name, **window} for name in model.models]})
        elif path == "/api/ps" and model.ollama:
            running = {"name": f"{model.ollama.loaded}:latest", "context_length": model.ollama.window}
            self._json(200, {"models": [running] if model.ollama.loaded else []})
        elif path == "/api/tags":
            self._json(200, {"models": [{"name": name, "model": name} for name in model.models]})
        else:
            self._fail(Failure(404, "No such path"))

    def do_POST(self):
        model = self.server.model
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        provider = _PATHS.get(path.removeprefix("/v1"))
        if path.endswith(":streamGenerateContent"):
            provider, body["model"] = "gemini", path.rpartition("/")[2].partition(":")[0]
        if model.ollama and path in ("/api/show", "/api/generate"):
            if path == "/api/generate":
                model.ollama.loaded = body["model"]
            return self._json(
                200, {"capabilities": model.ollama.capabilities, "model_info": {"context_length": 131072}}
            )
        if provider is None:
            return self._fail(Failure(404, "No such path"))
        if self._refuse_key():
            return None
        request = Request(provider, body, self._key(), list(_messages(body)))
        model.requests.append(request)
        if model.strict and (fault := self._fault_in(provider, body)):
            model.refusals.append(fault)
            return self._fail(Failure(400, fault))
        known = not model.models or body.get("model") in model.models
        reply = model.script(request) if known else Failure(404, f"The model {body.get('model')} does not exist")
        if isinstance(reply, Failure):
            return self._fail(reply)
        self.close_connection = True
        if model.strict and provider_rules.hides_thinking(body):
            reply = replace(reply, thinking="")
        try:
            events = FORMATS[provider](reply, body) if reply.events is None else (("", each) for each in reply.events)
            self._stream(reply, events)
        except OSError:
            model.hung_up.set()
        return None

    def _fault_in(self, provider, body):
        ollama = self.server.model.ollama
        if ollama and "thinking" not in ollama.capabilities and body.get("reasoning_effort", "none") != "none":
            return f'"{body["model"]}" does not support thinking'
        return provider_rules.broken_rule(provider, body)

    def _stream(self, reply, events):
        if reply.stall == "start":
            self._stall()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        for phase, event in events:
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            if phase and phase == reply.cut:
                if not reply.cut_cleanly:
                    return
                break
            if phase and phase == reply.stall:
                self._stall()
            if phase and reply.delay:
                threading.Event().wait(reply.delay)
        self.wfile.write(b"0\r\n\r\n")

    def _stall(self):
        model = self.server.model
        model.stalled.set()
        while not model.release.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                raise ConnectionResetError

    def _key(self):
        named = self.headers.get("x-api-key") or self.headers.get("x-goog-api-key")
        return named or self.headers.get("Authorization", "").removeprefix("Bearer ")

    def _refuse_key(self):
        wrong = self.server.model.key not in (None, self._key())
        if wrong:
            # Real servers echo the key too, which is how one could end up in a log.
            self._fail(Failure(401, f"Incorrect API key provided: {self._key()}"))
        return wrong

    def _fail(self, failure):
        body = {"type": "error", "error": {"type": "scripted_error", "message": failure.message}}
        if failure.metadata:
            body["error"]["metadata"] = failure.metadata
        self._json(failure.status, body, failure.retry_after)

    def _json(self, status, body, retry_after=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(data)


def _text(content):
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return content or ""


def _messages(body):
    for message in body.get("contents") or ():
        results = [part["functionResponse"] for part in message["parts"] if "functionResponse" in part]
        yield from (("tool", json.dumps(result["response"], ensure_ascii=False)) for result in results)
        if text := _text(message["parts"]):
            yield message["role"].replace("model", "assistant"), text
    if system := body.get("system") or body.get("instructions"):
        yield "system", _text(system)
    for message in body.get("messages") or body.get("input") or ():
        content = message.get("content")
        results = [b for b in content if b.get("type") == "tool_result"] if isinstance(content, list) else []
        yield from (("tool", _text(block.get("content"))) for block in results)
        if message.get("type") == "function_call_output":
            yield "tool", _text(message["output"])
        elif "role" in message and (_text(content) or not results):
            yield message["role"].replace("developer", "system"), _text(content)


if __name__ == "__main__":
    with ScriptedModel(port=int(sys.argv[1]) if sys.argv[1:] else 0) as served:
        print(served.url, flush=True)
        threading.Event().wait()
