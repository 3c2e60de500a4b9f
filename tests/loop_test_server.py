"""A server that speaks Loop's documented protocol on a free loopback port. It shares no code with the client.

It runs on its own threads, so it serves a window's tests as well as asynchronous ones:

    with LoopTestServer() as server:
        session = server.add_session(rounds=7)
"""

import json
import queue
import re
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.backends.loop_server import served_routes
from tests.backends.loop_server.served_session import Channel, Refusal, Session, require

SIGNATURES = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF8", b"RIFF"


class LoopTestServer:
    def __init__(self):
        self.lock, self.lists = threading.Condition(), Channel()
        self.projects, self.sessions, self.requests = {}, {}, []
        self.models = [
            {
                "provider": "demo",
                "id": "large",
                "name": "Large",
                "efforts": ["low", "high"],
                "input": ["text", "image"],
            },
            {"provider": "demo", "id": "small", "name": "Small", "input": ["text"]},
        ]
        self.skills = [
            {"id": "a" * 24, "handle": "review", "name": "Review", "description": "Reviews code", "enabled": True},
            {"id": "b" * 24, "handle": "off", "name": "Off", "description": "", "enabled": False},
        ]
        self.pace, self.heartbeat = 0.001, 15
        """Seconds between the model's steps, and between heartbeats."""
        self.frame_fault = lambda: None
        """Asked for each frame: `cut`, `tear`, `skip`, `duplicate`, `garble`, `delay`, `restart` or None."""
        self.request_fault = lambda method, path: None
        """Asked for each request: `lose_request`, `lose_reply`, a `(status, body, headers)` to answer with, or None."""
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        self.restart()

    def add_project(self, folder):
        with self.lock:
            cwd = str(Path(folder).resolve())
            name = next((p["id"] for p in self.projects.values() if p["cwd"] == cwd), str(uuid.uuid4()))
            self.projects[name] = {"id": name, "name": Path(cwd).name, "cwd": cwd}
            self.lists.publish("projects.changed", workspaceId=name)
            return self.projects[name]

    def add_session(self, project=None, rounds=0):
        with self.lock:
            session = Session(self, project and project["id"])
            session.add_rounds(rounds)
            self.sessions[session.id] = session
            session.publish_state()
            return session

    def cut(self):
        with self.lock:
            for channel in [self.lists, *(session.channel for session in self.sessions.values())]:
                channel.cut()

    def go_down(self):
        self.request_fault = lambda method, path: "lose_request"
        self.cut()

    def come_up(self):
        self.request_fault = lambda method, path: None

    def restart(self):
        """Runs are cancelled and saved; queues, accepted ids and streams are forgotten."""
        with self.lock:
            for session in list(self.sessions.values()):
                while session.operation != "idle":
                    session.abort()
                session.channel.cut()
                session.load()
            self.lists.cut()
            self.lists = Channel()


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        server, url = self.server.owner, urlsplit(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.command, self.path))
        fault = server.request_fault(self.command, url.path)
        if fault == "lose_request":
            return
        try:
            reply = fault if isinstance(fault, tuple) else self._answer(server, url)
        except Refusal as refusal:
            reply = refusal.args[0], json.dumps({"code": refusal.args[1], "message": refusal.args[-1]}).encode(), {}
        if reply and fault != "lose_reply":
            with suppress(OSError):
                self._begin(reply[0], {"Content-Length": len(reply[1])} | reply[2])
                self.wfile.write(b"" if self.command == "HEAD" else reply[1])

    do_POST = do_PUT = do_DELETE = do_HEAD = do_GET

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _answer(self, server, url):
        host = self.headers.get("Host", "")
        require(urlsplit(f"//{host}").hostname in ("127.0.0.1", "localhost", "::1"), 403, "invalid_host")
        foreign = self.headers.get("Origin", f"http://{host}") != f"http://{host}"
        require(not foreign and self.headers.get("Sec-Fetch-Site") != "cross-site", 403, "invalid_origin")
        require(url.path.startswith("/api/"), 404, "not_found")
        path, query = [unquote(segment) for segment in url.path.split("/")[2:]], dict(parse_qsl(url.query))
        if path[-1] == "events":
            return self._stream(server, path, query)
        with server.lock:
            if path[-1] in ("images", "files"):
                return self._file(served_routes.session_of(server, path[1]), path[-1][:-1], query.get("path", ""))
            status, value = served_routes.answer(server, self.command, path, query, self._json)
            return status, b"" if value is None else json.dumps(value).encode(), {"Content-Type": "application/json"}

    def _json(self):
        require(self.headers.get("Content-Type", "").startswith("application/json"), 415, "json_required")
        require(len(self.body) <= 1 << 20 or self.path.endswith(("/prompt", "/queue")), 413, "body_too_large")
        with suppress(ValueError):
            if isinstance(body := json.loads(self.body), dict):
                return body
        raise Refusal(400, "invalid_body")

    def _file(self, session, kind, name):
        replies = [m for m in [*session.messages, session.draft] if m and m["role"] == "assistant"]
        said = re.sub("`[^`]*`", "", "\n".join(block.get("text", "") for m in replies for block in m["content"]))
        links = re.findall(r"(!?)\[[^]]*]\(([^)]+)\)", said)
        granted = [unquote(to.removeprefix("file://")) for bang, to in links if bool(bang) == (kind == "image")]
        temporary = Path(tempfile.gettempdir()).resolve()
        folder = Path(session.server.projects[session.workspace]["cwd"]) if session.workspace else temporary
        file = (folder / name).resolve()
        inside = file.is_relative_to(folder) or file.is_relative_to(temporary)
        require(name in granted and inside and file.is_file(), 404, f"{kind}_not_found")
        data = file.read_bytes()
        require(kind == "file" or data.startswith(SIGNATURES), 404, "image_not_found")
        if kind == "image" or self.command == "HEAD" or "Range" not in self.headers:
            return 200, data, {}
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"])
        first, last = (int(asked[1]), min(int(asked[2] or len(data)), len(data) - 1)) if asked else (1, 0)
        if first > last:
            return 416, b"", {"Content-Range": f"bytes */{len(data)}"}
        return 206, data[first : last + 1], {"Content-Range": f"bytes {first}-{last}/{len(data)}"}

    def _stream(self, server, path, query):
        reader = queue.Queue()
        reader.approves = query.get("approvals") == "1"
        with server.lock:
            if path[0] == "workspaces":
                channel, first = server.lists, [server.lists.frame("lists.reset")]
            else:
                session = served_routes.session_of(server, path[1])
                channel = session.channel
                first = channel.replay(self.headers.get("Last-Event-ID") or query.get("cursor"))
                first = first or [channel.frame("session.snapshot", snapshot=session.snapshot())]
            for frame in first:
                reader.put(frame)
            channel.readers.append(reader)
        with suppress(OSError):
            self._begin(200, {"Content-Type": "text/event-stream"})
            while self._pass_on(server, reader):
                pass
        with server.lock, suppress(ValueError):
            channel.readers.remove(reader)

    def _pass_on(self, server, reader):
        try:
            frame = reader.get(timeout=server.heartbeat)
        except queue.Empty:
            return self.wfile.write(b": heartbeat\n\nevent: heartbeat\ndata: {}\n\n")
        # In one step, or a thread that is slow to run would restart the server after a test has ended its faults.
        with server.lock:
            fault = server.frame_fault() if frame else "cut"
            if fault == "restart":
                server.restart()
        if fault in ("cut", "restart"):
            return False
        if fault == "delay":
            time.sleep(0.01)
        sent = {"skip": b"", "duplicate": frame * 2, "garble": b'data: {"type":\n\n', "tear": frame[: len(frame) // 2]}
        self.wfile.write(sent.get(fault, frame))
        return fault != "tear"
