"""Taking one hunk of a diff back, in the file as it is now."""

from loop_desktop.changes import disk
from loop_desktop.changes.differences import Version
from loop_desktop.changes.plans import FilePlan, UndoPlan
from loop_desktop.changes.store import Store
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.markup.patches import FilePatch, Stretch


def plan_revert(store: Store, path: str, patch: FilePatch, hunk: Stretch) -> UndoPlan:
    """Edits that were made since the patch stay, unless they are in the same place. Then this refuses."""
    present = disk.version_at(store.folder, path)
    conflict = UserError(tr("These lines of {path} have changed since, so they were left alone.", path=path))
    if not present.is_file:
        raise conflict
    content = disk.content_on_disk(store.folder / path)
    shown = patch.new_content()
    wanted = patch.new_content(without=hunk)
    if b"\r\n" in content and b"\r" not in shown + wanted:
        # Git shows a file that it converts with the line ends that it stores.
        shown = shown.replace(b"\n", b"\r\n")
        wanted = wanted.replace(b"\n", b"\r\n")
    merged = wanted if content == shown else store.merged(shown, content, wanted)
    if merged is None:
        raise conflict
    if merged == content:
        raise UserError(tr("This change is no longer in {path}.", path=path))
    file = FilePlan(path, present, Version(present.mode, disk.blob_id(merged)), merged)
    return UndoPlan("discard", {path: file}, is_one_hunk=True)
