"""The lines of a JSON tree that fold, as targets of the panel that shows it."""

from bisect import bisect_left
from functools import partial

from loop_desktop.markup.json_views import Branch, Tree
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.timeline.rows.layout import Host, Target
from loop_desktop.ui.timeline.text_box import TextBox


def fork_targets(tree: Tree, boxes: list[TextBox], base: int, display: Display, key: Key) -> list[Target]:
    """Return a target for each fork in sight. The tree's text starts at `base` in the row's."""
    targets = []
    for box in boxes:
        first = bisect_left(tree.forks, box.base - base, key=lambda fork: fork.start)
        last = bisect_left(tree.forks, box.base - base + len(box.text), key=lambda fork: fork.start)
        for start, end, branch in tree.forks[first:last]:
            areas = [area.translated(box.origin) & box.area for area in box.rects_of(base + start, base + end)]
            if areas := [area for area in areas if area.height() > 4]:
                targets.append(Target(areas, partial(_fold, display, key, branch), tree.text[start + 2 : end]))
    return targets


def _fold(display: Display, key: Key, branch: Branch, host: Host) -> None:
    display.folded[key] = display.folded.get(key, frozenset()) ^ {branch}
    host.rebuild(key.message)
