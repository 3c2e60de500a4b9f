import pytest


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    return folder


@pytest.fixture
def log(tmp_path):
    """Where a fake agent writes what it is sent."""
    return tmp_path / "agent.log"
