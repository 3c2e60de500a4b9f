"""`loop-desktop trust`."""

from pathlib import Path

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.trust.folder import FolderTrust, forget_folder
from loop_desktop.trust.risks import in_words


def trust(folder: Path) -> str:
    """Trust what a folder holds now, and return what to tell the user."""
    if not folder.is_dir():
        raise UserError(tr("{path} is not a folder.", path=folder))
    found = FolderTrust(folder)
    if not found.risks:
        return tr("Nothing in {path} needs trust.", path=found.folder)
    found.grant()
    heading = tr("{path} is now trusted. You will be asked again if any of this changes:", path=found.project)
    return f"{heading}\n{in_words(found.risks, found.folder)}"


def remove_trust(folder: Path) -> str:
    return tr("{path} is no longer trusted.", path=forget_folder(folder))
