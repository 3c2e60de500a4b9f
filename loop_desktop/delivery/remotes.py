"""A repository's remotes, and the pages of their hosts."""

import contextlib
import re
import subprocess
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from loop_desktop.changes.repository import Repository
from loop_desktop.host.lookup import find_program
from loop_desktop.host.process_tree import START_FLAGS
from loop_desktop.host.programs import git_environment

GITHUB = "github.com"
LONGEST_ADDRESS = 6000
_SHORT_SSH = re.compile(r"(?:[^@/:]+@)?(?P<host>[^@/:\\]{2,}):(?!//)(?P<path>.+)")
_HOST = re.compile(r"\w[\w.-]*")
_PATH = re.compile(r"\w[\w.-]*(/[\w.~-]+)+")
_SSH_SECONDS = 3


class Hosted(NamedTuple):
    """A repository on a host."""

    host: str
    path: str

    @property
    def owner(self) -> str:
        return self.path.partition("/")[0]

    @property
    def full_name(self) -> str:
        return f"{self.host}/{self.path}"

    @classmethod
    def named(cls, full_name: str) -> "Hosted":
        host, _, path = full_name.partition("/")
        return cls(host, path)


class Remote(NamedTuple):
    name: str
    hosted: Hosted | None = None
    """None for a folder, or an address that names no host."""
    pushed_to: Hosted | None = None
    chosen_base: str = ""
    """What `gh repo set-default` has noted: `base`, or another repository's path."""


def remotes_of(repository: Repository, settings: dict[str, str]) -> dict[str, Remote]:
    addresses: dict[str, dict[str, str]] = {}
    for name, address, use in re.findall(r"^(.+)\t(.*) \((fetch|push)\)", repository.plain.line("remote", "-v"), re.M):
        addresses.setdefault(name, {})[use] = address
    remotes = {}
    for name, uses in addresses.items():
        hosted = hosted_at(uses.get("fetch", "")) or hosted_at(settings.get(f"remote.{name}.url", ""))
        pushed_to = hosted_at(uses.get("push", "")) or hosted
        remotes[name] = Remote(name, hosted, pushed_to, settings.get(f"remote.{name}.gh-resolved", ""))
    return remotes


def hosted_at(address: str) -> Hosted | None:
    """Return the repository at a remote's address, without any user name or password that it holds."""
    if short := _SHORT_SSH.fullmatch(address):
        address = f"ssh://{short['host']}/{short['path']}"
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    host = parts.hostname or ""
    path = parts.path.strip("/").removesuffix(".git")
    if not (_HOST.fullmatch(host) and _PATH.fullmatch(path)):
        return None
    if "ssh" in parts.scheme and host != GITHUB:
        host = _behind_alias(host)
    if host in ("ssh.github.com", "www.github.com"):
        host = GITHUB
    return Hosted(host, path)


def new_request_page(base: Hosted, base_branch: str, head: Hosted, branch: str, title: str, body: str) -> str:
    """Return the host's own page for a new request, filled in where it can be; or nothing if that is not known."""
    words = set(re.split(r"[.-]", base.host))
    source = branch
    if head != base:
        source = f"{head.owner}:{branch}"
    compared = f"https://{base.full_name}/compare/{quote(base_branch)}...{quote(source, safe='/:')}"
    own = f"https://{head.full_name}"
    texts: dict[str, str] = {}
    if words & {"github", "ghe"}:
        page = f"{compared}?expand=1"
        texts = {"title": title, "body": body}
    elif "gitlab" in words:
        branches = {"merge_request[source_branch]": branch, "merge_request[target_branch]": base_branch}
        page = f"{own}/-/merge_requests/new?{urlencode(branches)}"
        texts = {"merge_request[title]": title, "merge_request[description]": body}
    elif base.host == "bitbucket.org":
        page = f"{own}/pull-requests/new?{urlencode({'source': branch, 'dest': base_branch})}"
    elif words & {"codeberg", "gitea", "forgejo"}:
        page = compared
    else:
        return ""
    for name, text in texts.items():
        longer = f"{page}&{urlencode({name: text}, errors='replace')}"
        if text and len(longer) <= LONGEST_ADDRESS:
            page = longer
    return page


@lru_cache(maxsize=32)
def _behind_alias(host: str) -> str:
    """People with two accounts give a host other names in their ssh configuration. Asking connects to nothing."""
    env = git_environment("")
    program = find_program("ssh", env.get("PATH"))
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        if program:
            answer = subprocess.run(
                [program, "-G", host],
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
                timeout=_SSH_SECONDS,
                creationflags=START_FLAGS,
            )
            if named := re.search(r"^hostname ([\w.-]+)", answer.stdout.decode(errors="replace"), re.M):
                return named[1]
    return host
