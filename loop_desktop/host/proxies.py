"""How a model server or an MCP server is reached: through the user's proxy, and with the system's certificates."""

import ipaddress
import urllib.request
from urllib.parse import urlsplit

import httpx2

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr


def transport_to(url: str) -> httpx2.AsyncHTTPTransport:
    proxy = _proxy_for(url)
    try:
        return httpx2.AsyncHTTPTransport(proxy=proxy)
    except (ValueError, httpx2.InvalidURL):
        text = tr("The proxy's address must start with http://, https:// or socks5://. Check your proxy variables.")
        raise UserError(text) from None


def _proxy_for(url: str) -> str | None:
    address = urlsplit(url)
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or is_this_computer(address.hostname or "") or urllib.request.proxy_bypass(address.netloc):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    # GNOME's settings leave out the version.
    return proxy.replace("socks://", "socks5://")


def is_this_computer(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
