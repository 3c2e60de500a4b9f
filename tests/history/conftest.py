import sys

import pytest

from tests.changes.folders import committed
from tests.history.terminal import Terminal

if sys.platform == "win32":
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def project(tmp_path):
    return committed(tmp_path.resolve() / "project", {"a.txt": "one\n", "old.txt": "old\n", ".gitignore": "deps/\n"})


@pytest.fixture
def terminal(home, project):
    return Terminal(home, project)
