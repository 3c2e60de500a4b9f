import asyncio
import sys

import pytest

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
