"""A small blocking ACP client around the real `loop-desktop agent`."""

import json
import os
import queue
import subprocess
import sys
import threading

import pytest
from acp.schema import SessionNotification

from loop_desktop.host.shells import Dialect, system_shell

HAS_BASH = system_shell().dialect in (Dialect.BASH, Dialect.GIT_BASH)
needs_bash = pytest.mark.skipif(not HAS_BASH, reason="its commands are for Bash")
KEY = "dummy-key-0123456789"
CAPABILITIES = {"session": {"compaction": {}, "notices": {}}, "elicitation": {"form": {}}}
AS_THE_PROVIDERS = """
import sys
from loop_desktop.agent.main import main
from loop_desktop.host.model_profiles import PROVIDERS
for name, provider in PROVIDERS.items():
    PROVIDERS[name] = provider._replace(url=sys.argv[1].removesuffix("/v1" if name == "anthropic" else ""))
main(sys.argv[2:])
"""


def meta(update):
    return update.get("_meta", {}).get("loopDesktop", {})


class Agent:
    def __init__(self, home, arguments, *, providers_at="", **env):
        """With `providers_at`, the agent takes that address for each provider's own server."""
        self.storage = home / "storage"
        scratch = {"HOME": str(home), "USERPROFILE": str(home), "LOOP_DESKTOP_HOME": str(self.storage)}
        keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENROUTER_API_KEY", "SAME_KEY"), KEY)
        env = os.environ | scratch | keys | {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"} | env
        command = [sys.executable, "-m", "loop_desktop", "agent", *arguments]
        if providers_at:
            command = [sys.executable, "-c", AS_THE_PROVIDERS, providers_at, *arguments]
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.inbox, self.updates, self.asked, self.number = queue.Queue(), [], [], 0
        threading.Thread(
            target=lambda: [self.inbox.put(json.loads(x)) for x in self.process.stdout], daemon=True
        ).start()
        self.call("initialize", protocolVersion=1, clientCapabilities=CAPABILITIES)

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def call(self, method, *, answer=lambda: "allow", until=None, **params):
        """Return the result or the error's text; or the first message whose JSON holds `until`."""
        self.number += 1
        self.send(id=self.number, method=method, params=params)
        return self.wait(answer, until)

    def wait(self, answer=None, until=None):
        while True:
            message = self.inbox.get(timeout=90)
            if message.get("method") == "session/update":
                SessionNotification.model_validate(message["params"])
                self.updates.append(message["params"]["update"])
            if until and until in json.dumps(message):
                return message
            if message.get("method") == "session/request_permission":
                self.asked.append(message["params"])
                self.send(id=message["id"], result={"outcome": {"outcome": "selected", "optionId": answer()}})
            elif "method" not in message:
                return message["result"] if "result" in message else message["error"]["message"]

    def open(self, project, preset=None, servers=()):
        self.session = self.call("session/new", cwd=str(project), mcpServers=servers)["sessionId"]
        if preset:
            self.choose("mode", preset)
        self.updates, self.asked = [], []
        return self

    def choose(self, name, value):
        return self.call("session/set_config_option", sessionId=self.session, configId=name, value=value)

    def say(self, text, *blocks, **more):
        prompt = [{"type": "text", "text": text}, *blocks]
        result = self.call("session/prompt", sessionId=self.session, prompt=prompt, **more)
        if isinstance(result, str) or "until" in more:
            return result
        return result["stopReason"]

    def stop(self):
        self.send(method="session/cancel", params={"sessionId": self.session})
        return self.wait()["stopReason"]

    def of(self, kind):
        return [update for update in self.updates if update["sessionUpdate"] == kind]

    def text(self, kind="agent_message_chunk"):
        return "".join(update["content"].get("text", "") for update in self.of(kind))

    def notices(self):
        return [f"{update['title']} {update['description']}".strip() for update in self.of("notice")]

    def results(self):
        """Return (outcome, text) of each finished call."""
        ended = [update for update in self.of("tool_call_update") if update.get("status") in ("completed", "failed")]
        return [(meta(u).get("outcome", u["status"]), u["content"][0]["content"]["text"]) for u in ended]

    def outcomes(self):
        return [outcome for outcome, _ in self.results()]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
