"""From the built-in agent's launch to its first request, against only importing its provider's library."""

import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from tests.scripted_model import Reply, ScriptedModel

LAUNCHES = 7
LIBRARIES = {"openai": "pydantic_ai.models.openai", "anthropic": "pydantic_ai.models.anthropic"}


def until_imported(module: str) -> float:
    """The interpreter's exit is not counted, since the agent's is not."""
    start = time.time()
    done = subprocess.run(
        [sys.executable, "-c", f"import {module}, time; print(time.time())"], capture_output=True, check=True
    )
    return float(done.stdout) - start


def until_first_request(provider: str, project: str) -> float:
    arrivals = []

    def script(_: object) -> Reply:
        arrivals.append(time.time())
        return Reply("Hello.")

    with ScriptedModel(script) as model:
        command = [sys.executable, "-m", "loop_desktop", "agent", *model.arguments(provider)]
        env = os.environ | dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), "none")
        start = time.time()
        with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
            ask(agent, "initialize", protocolVersion=1)
            session = ask(agent, "session/new", cwd=project, mcpServers=[])["sessionId"]
            ask(agent, "session/prompt", sessionId=session, prompt=[{"type": "text", "text": "Hello"}])
    return arrivals[0] - start


def ask(agent: subprocess.Popen[bytes], method: str, **params: object) -> dict[str, str]:
    agent.stdin.write(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).encode() + b"\n")
    agent.stdin.flush()
    return next(message["result"] for message in map(json.loads, agent.stdout) if message.get("id") == method)


def measure() -> dict[str, float]:
    figures = {}
    with tempfile.TemporaryDirectory() as project:
        for provider, module in LIBRARIES.items():
            runs = [(until_imported(module), until_first_request(provider, project)) for _ in range(LAUNCHES)]
            base, launch = map(median, zip(*runs, strict=True))
            name = f"{provider}_request"
            figures |= {name: launch / base, f"{name}_ms": 1000 * launch, f"{name}_base_ms": 1000 * base}
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
