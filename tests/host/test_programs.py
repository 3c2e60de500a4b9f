import asyncio
import os
import sys
from types import SimpleNamespace

import pytest

from loop_desktop.host import lookup
from loop_desktop.host.programs import locate


@pytest.mark.skipif(sys.platform == "win32", reason="needs a login shell")
@pytest.mark.parametrize("folder", [".nvm/versions/node/v24.1.0/bin", "only-in-profile"])
def test_a_program_is_found_without_the_terminals_path(home, monkeypatch, folder):
    (home / folder).mkdir(parents=True)
    (home / folder / "some-agent").touch(0o755)
    (home / ".profile").write_text('echo Welcome\nexport PATH="$HOME/only-in-profile:$PATH"\n')
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("SHELL", "/bin/sh")
    program, path = asyncio.run(locate("some-agent"))
    assert program == str(home / folder / "some-agent")
    assert str(home / folder) in path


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
