import pytest

from tests.loop_test_server import LoopTestServer


@pytest.fixture
def server():
    with LoopTestServer() as running:
        yield running


@pytest.fixture
def session(server):
    return server.add_session()
