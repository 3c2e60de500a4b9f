import pytest

from loop_desktop.remote.saved import save_machine
from tests.far_host.host import FAR, far_host, is_possible
from tests.machines import install_in


@pytest.fixture
def bare_host(home):
    """One that is neither set up nor saved."""
    if not is_possible():
        pytest.skip("needs root, sshd and the shared script that starts it")
    with far_host() as host:
        (host.home / "project").mkdir()
        yield host


@pytest.fixture
def host(bare_host):
    install_in(bare_host.home)
    save_machine(FAR)
    return bare_host
