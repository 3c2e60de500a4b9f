"""The program as it is installed and started, in a real X window."""

import os
import shutil
import subprocess
import sys
import time
import zipfile

import pytest

from tests.samples import PI_HEADER, jsonl, pi_entry
from tests.shared_data import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the contents of a freshly built wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are needed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield os.environ | {"DISPLAY": f":{int(server.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}
        server.terminate()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def test_the_wheel_carries_resources_and_translations(installed):
    for name in ("resources", "i18n"):
        ours = {path.name for path in (ROOT / name).iterdir()}
        assert ours
        assert {path.name for path in (installed / "loop_desktop" / name).iterdir()} == ours


def test_the_wheel_opens_a_session_follows_it_takes_keys_and_quits(installed, display, tmp_path, home):
    session = tmp_path / "session.jsonl"
    session.write_bytes(jsonl(PI_HEADER, pi_entry("user", "Hello"), pi_entry("assistant", "Hi `there`")))

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=display, capture_output=True, text=True, check=False).stdout

    command = [sys.executable, "-m", "loop_desktop", session]
    with subprocess.Popen(command, cwd=installed, env=display, stderr=subprocess.PIPE, text=True) as program:
        try:
            window = eventually(lambda: xdotool("search", "--onlyvisible", "--name", "^Hello .* Loop Desktop$")).strip()
            with session.open("ab") as file:
                file.write(jsonl({"type": "session_info", "name": "Renamed"}))
            eventually(lambda: xdotool("getwindowname", window).startswith("Renamed"))
            xdotool("windowfocus", "--sync", window, "sleep", "0.5", "key", "t")
            settings = home / "loop-desktop" / "settings.json"
            eventually(lambda: settings.exists() and '"show_thinking": true' in settings.read_text())
            xdotool("key", "ctrl+q")
            assert "Traceback" not in program.communicate(timeout=60)[1]
            assert program.returncode == 0
        finally:
            program.kill()


@pytest.mark.parametrize(("platform", "cause"), [("offscreen", "does not exist"), ("", "no display")])
def test_a_window_that_cannot_open_says_why_in_one_line(tmp_path, platform, cause):
    if not platform and sys.platform != "linux":
        pytest.skip("only Linux can lack a display")
    environment = os.environ | {"QT_QPA_PLATFORM": platform, "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    command = [sys.executable, "-m", "loop_desktop", tmp_path / "missing.jsonl"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (1, 1, True), done.stderr
