"""The reader's choices. They hang on keys, so they outlive any row."""

from msgspec import Struct, field

from loop_desktop.markup.json_views import Branch
from loop_desktop.timeline.calls import SUMMARY
from loop_desktop.timeline.rows import Key

BATCHES = frozenset({"batch"})
EVERYTHING = BATCHES | {"tool", "thinking", "divider", "prompt-fold"}


class Display(Struct):
    thinking: bool = False
    all_tools: bool = False
    expanded: set[Key] = field(default_factory=set)
    collapsed: set[Key] = field(default_factory=set)
    """Rows that the reader closed, although their section is in `open_sections`."""
    open_sections: frozenset[str] = frozenset()
    """The kinds of row that start open."""
    offers_branching: bool = False
    """Every turn has a footer, with the buttons that go back to it."""
    offers_terminal: bool = False
    """A block of shell code has a button that puts it on a prompt."""
    folds_prompts: bool = False
    folded: dict[Key, frozenset[Branch]] = field(default_factory=dict)
    """The closed branches of each JSON tree."""
    views: dict[Key, str] = field(default_factory=dict)
    """How each result is shown, where the reader has chosen."""
    json_view: str = SUMMARY
    activities: dict[str, str] = field(default_factory=dict)
    """What each sub-agent did, by its session id, once its own record has been read."""

    def is_open(self, key: Key) -> bool:
        return key in self.expanded or (key.section in self.open_sections and key not in self.collapsed)

    def set_open(self, key: Key, is_open: bool) -> None:
        if is_open:
            self.expanded.add(key)
            self.collapsed.discard(key)
        else:
            self.expanded.discard(key)
            self.collapsed.add(key)
