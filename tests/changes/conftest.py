import pytest

from tests.changes.folders import Runs, committed, numbered


@pytest.fixture
def project(tmp_path):
    files = {"a.txt": numbered(20), "src/b.py": "b = 1\n", ".gitignore": "build/\n*.log\n.env\n"}
    return committed(tmp_path.resolve() / "project", files)


@pytest.fixture
def runs(project):
    return Runs(project)
