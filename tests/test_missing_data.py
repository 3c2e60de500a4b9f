"""A run that lacks the real transcripts must not look complete."""

import shutil
import subprocess
import sys

import pytest

from tests.shared_data import ROOT

TESTS = """
import pytest
from tests.shared_data import rendering_cases, shared

def test_file():
    shared("transcripts")

@pytest.mark.parametrize("case", rendering_cases("markdown"))
def test_case(case):
    pass

def test_other():
    pytest.skip("for another reason")
"""


@pytest.mark.parametrize("workers", ["0", "1"])
def test_the_run_ends_by_naming_the_tests_that_lacked_real_transcripts(tmp_path, workers):
    tests = tmp_path / "project" / "tests"
    tests.mkdir(parents=True)
    for name in ("__init__.py", "conftest.py", "shared_data.py"):
        shutil.copy(ROOT / "tests" / name, tests)
    (tests / "test_real.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-n", workers]
    done = subprocess.run(command, cwd=tests.parent, capture_output=True, text=True, check=True)
    heading, listed, _, _ = done.stdout.splitlines()[-4:]
    assert "NOT TESTED AGAINST REAL TRANSCRIPTS" in heading
    assert listed.strip() == "2 skipped in tests/test_real.py"
