"""Where our own files live."""

import os
from pathlib import Path

_NAME = "loop-desktop"


def data_folder() -> Path:
    """Return the folder for what must be kept. It may not exist yet."""
    if home := os.environ.get("LOOP_DESKTOP_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_data_path(_NAME, appauthor=False)


def bundled(name: str) -> Path:
    """Return `resources` or `i18n`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent / name
