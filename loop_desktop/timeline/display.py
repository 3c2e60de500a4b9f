"""The reader's choices. They hang on keys, so they outlive any row."""

from dataclasses import dataclass, field

from loop_desktop.timeline.calls import SUMMARY
from loop_desktop.timeline.rows import Key


@dataclass(slots=True)
class Display:
    thinking: bool = False
    all_tools: bool = False
    expanded: set[Key] = field(default_factory=set)
    views: dict[Key, str] = field(default_factory=dict)
    """How each result is shown, where the reader has chosen."""
    json_view: str = SUMMARY
    activities: dict[str, str] = field(default_factory=dict)
    """What each sub-agent did, by its session id, once its own record has been read."""
