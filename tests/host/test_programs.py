import asyncio
import os
import sys
from types import SimpleNamespace

import pytest

from loop_desktop.host import login_shell, lookup
from loop_desktop.host.programs import locate, user_environment


@pytest.mark.skipif(sys.platform == "win32", reason="needs a login shell")
@pytest.mark.parametrize("folder", [".nvm/versions/node/v24.1.0/bin", "only-in-profile"])
def test_a_program_is_found_without_the_terminals_path(home, monkeypatch, folder):
    (home / folder).mkdir(parents=True)
    (home / folder / "some-agent").touch(0o755)
    (home / ".profile").write_text('echo Welcome\nexport PATH="$HOME/only-in-profile:$PATH"\n')
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("SHELL", "/bin/sh")
    program, env = asyncio.run(locate("some-agent"))
    assert program == str(home / folder / "some-agent")
    assert str(home / folder) in env["PATH"]


@pytest.fixture
def from_desktop(monkeypatch):
    if sys.platform == "win32":
        pytest.skip("needs a login shell")
    monkeypatch.setattr(os, "isatty", lambda _: False)
    monkeypatch.setenv("SHELL", "/bin/sh")


def test_the_login_shell_is_read_once_and_fills_in_under_what_we_inherited(home, monkeypatch, from_desktop):
    profile = "echo read >> ~/count; echo Hello; export PATH=/login:/bin OURS=theirs TOKEN='a=b\nc'; sleep 30 &\n"
    (home / ".profile").write_text(profile)
    monkeypatch.setenv("PATH", "/usr/bin:/ours:/bin")
    monkeypatch.setenv("OURS", "ours")

    async def three_times():
        return [*await asyncio.gather(user_environment(), user_environment()), await user_environment()]

    for env in asyncio.run(three_times()):
        assert (env["OURS"], env["TOKEN"]) == ("ours", "a=b\nc")
        assert env["PATH"].split(":")[:4] == ["/ours", "/login", "/bin", "/usr/bin"]
    assert (home / "count").read_text() == "read\n"


def test_a_login_shell_that_hangs_is_given_up_on(home, monkeypatch, from_desktop):
    (home / ".profile").write_text("export LATE=1; sleep 600\n")
    monkeypatch.setattr(login_shell, "DEADLINE_SECONDS", 0.1)
    env = asyncio.run(user_environment())
    assert env["HOME"] == str(home)
    assert "LATE" not in env


@pytest.mark.parametrize(("platform", "file"), [("linux", "git"), ("win32", "git.cmd")])
def test_a_program_in_the_open_project_is_never_taken_for_the_users(tmp_path, monkeypatch, platform, file):
    for folder in ("project", "bin"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / file).touch(0o755)
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(lookup, "sys", SimpleNamespace(platform=platform))
    assert lookup.find_program("git", os.pathsep.join(["", ".", str(tmp_path / "bin")])) == str(tmp_path / "bin" / file)
    assert lookup.find_program("./git", "") == str(tmp_path / "project" / file)
    with pytest.raises(FileNotFoundError):
        lookup.program_file("git", ".")
