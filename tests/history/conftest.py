import pytest

from tests.changes.folders import committed
from tests.history.terminal import Terminal


@pytest.fixture
def project(tmp_path):
    return committed(tmp_path.resolve() / "project", {"a.txt": "one\n", "old.txt": "old\n", ".gitignore": "deps/\n"})


@pytest.fixture
def terminal(home, project):
    return Terminal(home, project)
