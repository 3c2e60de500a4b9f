import gc
import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from tests.shared_data import DATA, NO_DATA

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":
    # There, `offscreen` knows no fonts of its own.
    os.environ["QT_QPA_FONTDIR"] = os.environ["WINDIR"] + "/Fonts"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The collector need not go over all the modules and tests again and again."""
    gc.freeze()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter):
    """End the run by saying what went untested for lack of real transcripts. It would otherwise look complete."""
    result = yield
    skipped = [report for report in terminalreporter.stats.get("skipped", ()) if NO_DATA in str(report.longrepr)]
    if skipped:
        terminalreporter.section("NOT TESTED AGAINST REAL TRANSCRIPTS", "!", red=True, bold=True)
        for file, count in sorted(Counter(report.nodeid.partition("::")[0] for report in skipped).items()):
            terminalreporter.line(f"{count:5} skipped in {file}")
        terminalreporter.line(f"These tests need files that are missing from {DATA}.", red=True, bold=True)
    return result


@pytest.fixture
def secrets(monkeypatch):
    """What this process's keyring holds."""
    import keyring
    from keyring.backends import fail

    ring, stored = fail.Keyring(), {}
    ring.set_password = lambda _, name, secret: stored.update({name: secret})
    ring.get_password = lambda _, name: stored.get(name)
    ring.delete_password = lambda _, name: stored.pop(name)
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring)
    monkeypatch.setattr(fail.Keyring, "priority", 5)
    return stored


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the real home folder, or any agent's files in it."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("LOOP_DESKTOP_HOME", str(folder / "loop-desktop"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "LOOP_DATA_DIR", "OPENCODE_DB", "PI_CODING_AGENT_DIR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("COPILOT_HOME", "QWEN_HOME", "QWEN_RUNTIME_DIR", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    # Without one, no login shell is asked for its variables.
    monkeypatch.delenv("SHELL", raising=False)
    # Nothing listens on port 1, so the look for a running Ollama finds none.
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:1")
    yield folder
    if (folder / "loop-desktop" / "core" / "started").exists():
        from tests.cores import end_cores

        end_cores(folder)
