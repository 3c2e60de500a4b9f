"""All widgets."""

from loop_desktop.ui.base.override_guard import guard_overrides

guard_overrides()
