"""All widgets."""

from loop_desktop.ui.base.import_hook import remove_import_hook
from loop_desktop.ui.base.override_guard import guard_overrides

remove_import_hook()
guard_overrides()
