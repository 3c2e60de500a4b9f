"""Real OpenCode for tests. A test calls `in_namespace(request)` first, then `configure`.

def test_something(request, home, monkeypatch):
    if in_namespace(request):
        with ScriptedModel(script) as model:
            configure(home, monkeypatch, model)
"""

import json
import os
import platform
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.shared_data import ROOT

VERSION = "1.19.5"
_PACKAGE = "opencode-linux-" + ("arm64" if platform.machine() == "aarch64" else "x64")
_CACHE = ROOT / ".cache" / f"opencode-{VERSION}"
_BIN = _CACHE / "node_modules" / _PACKAGE / "bin"
# Taken before any test swaps the home folder, which holds npm's configuration.
_ENVIRONMENT = dict(os.environ)
_ISOLATE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def in_namespace(request):
    """Return True where only loopback exists. Elsewhere, run the same test there, and return False if it passed."""
    if os.environ.get("LOOP_DESKTOP_TEST_NAMESPACE"):
        assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
        return True
    if not all(map(shutil.which, ("npm", "unshare", "ip"))) or subprocess.run([*_ISOLATE, "true"]).returncode:
        pytest.skip("needs npm and a network namespace")
    _install()
    env = {name: _ENVIRONMENT[name] for name in ("PATH", "LANG", "TMPDIR") if name in _ENVIRONMENT}
    command = [*_ISOLATE, sys.executable, "-m", "pytest", "-q", "--tb=short", request.node.nodeid]
    env["LOOP_DESKTOP_TEST_NAMESPACE"] = "1"
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return False


def configure(home, monkeypatch, model):
    monkeypatch.setenv("PATH", str(_BIN), prepend=os.pathsep)
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("OPENCODE_PURE", "1")
    for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS"):
        monkeypatch.setenv(f"OPENCODE_DISABLE_{name}", "1")
    local = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": model.url, "apiKey": "dummy"},
        "models": {"scripted": {"tool_call": True, "limit": {"context": 128000, "output": 8192}}},
    }
    config = {"share": "disabled", "lsp": False, "formatter": False, "permission": {"edit": "ask", "bash": "ask"}}
    config |= {"enabled_providers": ["local"], "provider": {"local": local}, "model": "local/scripted"}
    (folder := home / ".config" / "opencode").mkdir(parents=True)
    (folder / "opencode.json").write_text(json.dumps(config))


def _install():
    if _BIN.exists():
        return
    _CACHE.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_CACHE.parent) as scratch:
        (prefix := Path(scratch, "prefix")).mkdir()
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
        subprocess.run(
            ["npm", "install", "--prefix", prefix, *flags, f"{_PACKAGE}@{VERSION}"], env=_ENVIRONMENT, check=True
        )
        if not _BIN.exists():
            prefix.rename(_CACHE)
