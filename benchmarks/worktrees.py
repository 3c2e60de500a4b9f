"""Making worktrees of a large repository against plain git, and what their checkpoints add to the disk."""

import json
import os
import random
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.changes import FILES, name_of, seconds, source
from loop_desktop.changes import upkeep
from loop_desktop.changes.store import checkpoints_folder
from loop_desktop.changes.worktrees.making import Start
from loop_desktop.chats.changes.worktrees import carry_out, usual_order
from tests.changes.folders import Runs, fill, git

COUNT = 3
RUNS = 3


def at_once(action: Callable[[int], Path]) -> list[Path]:
    with ThreadPoolExecutor(COUNT) as threads:
        return list(threads.map(action, range(COUNT)))


def make_ours(project: Path, name: str) -> list[Path]:
    """The snapshot of the uncommitted changes is part of the work."""
    start = Start(project, Runs(project).checkpoints.snapshot())
    return at_once(lambda number: carry_out(usual_order(str(project), f"{name} {number}", start)))


def make_plain(project: Path, name: str) -> list[Path]:
    """These too are made at once, which is quicker than in turn."""

    def add(number: int) -> Path:
        folder = project.with_name(f"{name}-{number}")
        git(project, "worktree", "add", "--quiet", "-b", folder.name, str(folder))
        return folder

    return at_once(add)


def making(project: Path, runs: int) -> tuple[dict[str, float], list[Path]]:
    """Also return the last worktrees of ours."""
    ours: list[float] = []
    plain: list[float] = []
    folders: list[Path] = []
    for run in range(runs):
        plain.append(seconds(lambda run=run: make_plain(project, f"run{run}")))
        ours.append(seconds(lambda run=run: folders.extend(make_ours(project, f"run{run}"))))
    figures = {"making_ms": median(ours) * 1000, "making_base_ms": median(plain) * 1000}
    return figures | {"making": median(ours) / median(plain)}, folders[-COUNT:]


def stored_bytes() -> int:
    """Count as `du` does: whole blocks, and each file once however many names it has."""
    statuses = (path.lstat() for path in checkpoints_folder().rglob("*"))
    return sum({each.st_ino: getattr(each, "st_blocks", each.st_size / 512) * 512 for each in statuses}.values())


def checkpoints(project: Path, folders: list[Path], rng: random.Random) -> dict[str, float]:
    """Each worktree gets a turn that edits ten files. The larger figure counts, before or after tidying every store."""
    size = sum((project / name_of(number)).stat().st_size for number in range(FILES))
    before = stored_bytes()
    for folder in folders:
        with Runs(folder, folder.name).turn():
            fill(folder, {name_of(number): source(rng, 100) for number in rng.sample(range(FILES), 10)})
    after = stored_bytes()
    upkeep.tidy(days=30, quota=1)
    added = (max(after, stored_bytes()) - before) / COUNT
    return {"store_share": 100 * added / size, "store_mb": added / 1e6, "project_mb": size / 1e6}


def measure() -> dict[str, float]:
    rng = random.Random(1)
    os.environ.update(GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="gc.auto", GIT_CONFIG_VALUE_0="0")
    # Beside the data folder, so that both kinds of worktree are written to the same disk.
    project = Path(tempfile.mkdtemp(dir=Path.home())).resolve() / "large"
    try:
        files = {name_of(number): source(rng, rng.randrange(10, 400)) for number in range(FILES)}
        git(fill(project, files), "init")
        # This writes them straight into a pack, as a clone has them.
        git(project, "-c", "core.bigFileThreshold=1", "add", "--all")
        git(project, "commit", "--quiet", "-m", "Begin")
        with Runs(project).turn():
            fill(project, {name_of(number): source(rng, 100) for number in range(10)} | {"new.py": source(rng, 100)})
        figures, folders = making(project, RUNS)
        return figures | checkpoints(project, folders, rng)
    finally:
        shutil.rmtree(project.parent, ignore_errors=True)


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
