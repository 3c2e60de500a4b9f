import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from loop_desktop.host import shells
from loop_desktop.host.shells import Dialect, SystemShell, windows_shell


def test_windows_gets_git_bash_else_powershell_else_cmd(tmp_path, monkeypatch):
    programs = {"git": str(tmp_path / "cmd" / "git.exe"), "powershell": "powershell.exe"}
    monkeypatch.setattr(shells, "find_program", programs.get)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "bash.exe").touch()
    assert windows_shell().dialect is Dialect.GIT_BASH
    (tmp_path / "bin" / "bash.exe").unlink()
    assert windows_shell().dialect is Dialect.POWERSHELL
    assert "OutputEncoding" in windows_shell().running("dir", {}).words[-1]
    del programs["powershell"]
    assert windows_shell().dialect is Dialect.CMD


@pytest.mark.skipif(sys.platform != "win32", reason="needs cmd.exe")
@pytest.mark.parametrize(
    ("command", "output", "code"),
    [('echo "a & b"& exit 3', ['"a & b"'], 3), ("echo one\necho %WORD%!", ["one", "two!"], 0)],
)
def test_cmd_gets_a_command_as_it_was_written(command, output, code):
    shell = SystemShell(Dialect.CMD, str(Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe")))
    words, env = shell.running(command, os.environ | {"WORD": "two"})
    done = subprocess.run(words, env=env, capture_output=True, encoding="utf-8")
    assert (done.stdout.splitlines(), done.returncode) == (output, code)


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize(
    ("command", "words", "code"),
    [
        ('echo "é & 中"; exit 4', ["é", "&", "中"], 4),
        ('& $env:PYTHON -c "exit(3)" # fails', [], 3),
        ('& $env:PYTHON -c "exit(3)"\necho on', ["on"], 0),
        ("[pscustomobject]@{Name = 'a'}", ["Name", "----", "a"], 0),
        ("Get-Item missing 2>$null", [], 1),
    ],
)
def test_powershell_gives_plain_output_and_the_true_exit_code(command, words, code):
    variables = {"PYTHON": sys.executable, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    invocation = SystemShell(Dialect.POWERSHELL, shutil.which("pwsh")).running(command, os.environ | variables)
    done = subprocess.run(invocation.words, env=invocation.env, capture_output=True, encoding="utf-8")
    assert (done.stdout.split(), done.returncode) == (words, code)
