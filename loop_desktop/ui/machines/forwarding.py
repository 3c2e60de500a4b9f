"""Offering to forward the port of a `localhost` link in another machine's chat."""

import contextlib
import ipaddress
from urllib.parse import urlsplit

from loop_desktop.core.client.far.core import FarCore
from loop_desktop.core.client.far.forwards import Forward
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog


def local_port_in(target: str) -> int | None:
    """Return the port of an address that means the machine on which it was written."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(target)
        host = (parts.hostname or "").rstrip(".")
        if host.rpartition(".")[2] == "localhost" or _is_own_address(host):
            return parts.port or (443 if parts.scheme == "https" else 80)
    return None


def forward_in_words(port: int, forward: Forward) -> str:
    return tr("port {port} to {address}", port=port, address=f"{forward.host}:{forward.port}")


def offer_forward(shell: Shell, core: FarCore, target: str) -> bool:
    """Return False for a link that means the same on this computer."""
    port = local_port_in(target)
    if port is None:
        return False

    async def forward_and_open() -> None:
        forward = await core.forwards.start(port)
        parts = urlsplit(target)
        name = parts.hostname or ""
        host = name if name.endswith(".localhost") else forward.host
        shell.context.open_in_browser(parts._replace(netloc=f"{host}:{forward.port}").geturl())

    def agreed() -> None:
        tasks.start(forward_and_open(), shell.context.show_toast)

    if port in core.forwards.open:
        agreed()
    else:
        title = tr("Forward port {port} from {machine}?", port=port, machine=core.machine)
        text = tr(
            "This link leads to a server on {machine}. Only this computer can use the port, until you stop it from "
            "the machine’s name above the chat.",
            machine=core.machine,
        )
        ConfirmDialog(shell.window, title, text, tr("Forward and open"), agreed).open()
    return True


def _is_own_address(host: str) -> bool:
    address = ipaddress.ip_address(host)
    return address.is_loopback or address.is_unspecified
