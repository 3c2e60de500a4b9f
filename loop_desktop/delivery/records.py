"""What is kept of a chat's delivery: its rows, the findings that wait, and its pull request as last seen."""

import contextlib
import os
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.delivery import Milestone, Milestones, PullRequest
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.stored_json import overwrite_stored, read_stored

VERSION = 1


class DeliveryRecord(Struct, frozen=True, omit_defaults=True):
    milestones: tuple[Milestone, ...] = ()
    findings: tuple[Comment, ...] = ()
    pull: PullRequest | None = None

    def by_turn(self) -> list[Milestones]:
        turns: dict[str, list[Milestone]] = {}
        for milestone in self.milestones:
            turns.setdefault(milestone.prompt, []).append(milestone)
        return [Milestones(prompt, tuple(own)) for prompt, own in turns.items()]


def record_path(chat: str) -> Path:
    return _folder() / f"{chat}.json"


def load_record(chat: str) -> DeliveryRecord:
    return _read(record_path(chat))


def save_record(chat: str, record: DeliveryRecord) -> None:
    overwrite_stored(record_path(chat), VERSION, record)


def last_seen_pulls() -> dict[str, PullRequest]:
    """Return them by chat. GitHub is not asked."""
    pulls = {}
    with contextlib.suppress(OSError), os.scandir(_folder()) as entries:
        for entry in entries:
            if entry.name.endswith(".json") and (pull := _pull_in(entry.path, entry.stat().st_mtime_ns)):
                pulls[entry.name.removesuffix(".json")] = pull
    return pulls


def _folder() -> Path:
    return data_folder() / "deliveries"


def _read(file: Path) -> DeliveryRecord:
    with contextlib.suppress(UserError):
        return read_stored(file, VERSION, DeliveryRecord) or DeliveryRecord()
    return DeliveryRecord()


@lru_cache(maxsize=4096)
def _pull_in(file: str, modified: int) -> PullRequest | None:
    return _read(Path(file)).pull
