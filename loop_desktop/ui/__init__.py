"""All widgets."""

from loop_desktop.host.plain_asyncio import load_plain_asyncio
from loop_desktop.ui.base.import_hook import remove_import_hook
from loop_desktop.ui.base.override_guard import guard_overrides

remove_import_hook()
load_plain_asyncio()
guard_overrides()
