"""The command line writes UTF-8, though Windows gives a pipe its own code page."""

import os
import subprocess
import sys

import pytest

from tests.shared_data import ROOT


@pytest.mark.parametrize("code_page", ["cp1252", "gbk", "ascii"])
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [(["export", "./不见了.jsonl"], 1, "不见了.jsonl"), (["list", "--help"], 0, "ssh’s")],
)
def test_errors_and_help_are_utf8(code_page, arguments, status, words):
    command = [sys.executable, "-m", "loop_desktop", *arguments]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | {"PYTHONIOENCODING": code_page}, capture_output=True)
    assert done.returncode == status
    assert words in (done.stdout + done.stderr).decode("utf-8")
