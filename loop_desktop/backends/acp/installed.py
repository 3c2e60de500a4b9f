"""The agents that are set up in our data folder.

`agents/ID/installed.json` names the release in use and the one before it. Each release has a folder beside that file.
"""

import contextlib
import os
import shutil
from pathlib import Path

import msgspec

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import overwrite_stored, read_stored

VERSION = 1
LISTED = "listed-"
"""What the id of an agent from the ACP registry begins with."""
_RECORD = "installed.json"


class Release(msgspec.Struct, frozen=True):
    folder: str
    version: str
    program: str
    """From the release's folder."""
    arguments: tuple[str, ...] = ()
    variables: dict[str, str] = {}
    needs_node: bool = False


class Installation(msgspec.Struct, frozen=True):
    name: str
    current: Release
    earlier: Release | None = None


def package_name(package: str) -> str:
    """Return an npm package without its version."""
    return package[0] + package[1:].partition("@")[0]


def without_node() -> str:
    return tr("This agent needs Node.js, which is not on this computer. Install it from nodejs.org, then try again.")


def home_of(agent_id: str) -> Path:
    return data_folder().absolute() / "agents" / agent_id


def program_of(agent_id: str, release: Release) -> Path:
    return home_of(agent_id) / release.folder / release.program


def installation_of(agent_id: str) -> Installation | None:
    """An agent whose record cannot be read counts as not installed, so that it can be installed again."""
    with contextlib.suppress(UserError):
        return read_stored(home_of(agent_id) / _RECORD, VERSION, Installation)
    return None


def installed_from_registry() -> list[str]:
    return sorted(record.parent.name for record in home_of("").glob(f"{LISTED}*/{_RECORD}"))


def switch_to(agent_id: str, name: str, release: Release) -> None:
    """Use a release from now on, and keep the one that was in use."""
    old = installation_of(agent_id)
    earlier = old.current if old else None
    overwrite_stored(home_of(agent_id) / _RECORD, VERSION, Installation(name, release, earlier))


def delete_unused(agent_id: str) -> None:
    """Delete old releases, and what an installation that did not finish left behind."""
    home = home_of(agent_id)
    installation = installation_of(agent_id)
    if installation is None and os.path.lexists(home / _RECORD):
        return
    releases = (installation.current, installation.earlier) if installation else ()
    kept = {release.folder for release in releases if release}
    for folder in home.glob("*/"):
        if folder.name not in kept:
            shutil.rmtree(folder, ignore_errors=True)


def remove(agent_id: str) -> None:
    home = home_of(agent_id)
    try:
        (home / _RECORD).unlink(missing_ok=True)
        shutil.rmtree(home)
    except OSError as error:
        raise UserError(tr("{path} could not be deleted: {reason}.", path=home, reason=reason(error))) from error
