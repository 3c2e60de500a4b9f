"""All widgets."""

from loop_desktop.ui.guard import guard_overrides

guard_overrides()
