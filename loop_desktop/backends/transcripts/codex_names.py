"""The names that users give Codex's threads, which it keeps in one file apart from them."""

from functools import lru_cache
from pathlib import Path

from loop_desktop.backends.transcripts.codex_lineage import thread_id_of
from loop_desktop.backends.transcripts.records import mapping, string
from loop_desktop.host.decoding import parse_json

NAMES_FILE = "session_index.jsonl"


def name_by_path(rollout: Path) -> str:
    return thread_name(rollout, thread_id_of(rollout))


def thread_name(rollout: Path, thread_id: str) -> str:
    homes = (folder.parent for folder in rollout.parents[:4] if folder.name in ("sessions", "archived_sessions"))
    home = next(homes, None)
    if home is None:
        return ""
    index = home / NAMES_FILE
    try:
        if not index.is_file():
            return ""
        status = index.stat()
        return _names(index, (status.st_mtime_ns, status.st_size)).get(thread_id, "")
    except OSError:
        return ""


@lru_cache(maxsize=2)
def _names(index: Path, _stamp: tuple[int, int]) -> dict[str, str]:
    records = (mapping(parse_json(line)) for line in index.read_bytes().split(b"\n"))
    return {string(record.get("id")): string(record.get("thread_name")) for record in records}
