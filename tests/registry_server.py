"""An ACP registry on loopback, whose agents are the scripted one."""

import contextlib
import hashlib
import io
import json
import shlex
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from loop_desktop.backends.acp.installing import registry
from tests import fake_agent

WORKING = f"#!/bin/sh\nexec {shlex.join(fake_agent.command())}\n".encode()
BROKEN = b"#!/bin/sh\necho 'libfoo is missing' >&2\n"


def tarred(name, content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class RegistryServer:
    def __init__(self, folder, url):
        self.folder = folder
        self.url = url

    def publish(self, version="1.0.0", download=None, others=(), **fields):
        download = download or tarred("dist/zebra", WORKING)
        (self.folder / "download").write_bytes(download)
        digest = hashlib.sha256(download).hexdigest()
        build = {"archive": f"{self.url}/download", "cmd": "./dist/zebra", "sha256": digest} | fields
        zebra = {"id": "zebra", "name": "Zebra", "version": version, "description": "A striped agent", "license": "MIT"}
        agents = [zebra | {"distribution": {"binary": {registry.this_system(): build}}}, *others]
        (self.folder / "registry.json").write_text(json.dumps({"version": "1.0.0", "agents": agents, "extensions": []}))


@contextlib.contextmanager
def registry_in(folder, monkeypatch):
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(registry, "ADDRESS", f"{url}/registry.json")
        try:
            yield RegistryServer(folder, url)
        finally:
            server.shutdown()
