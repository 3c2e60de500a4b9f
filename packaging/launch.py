"""The script of both frozen executables."""

import sys

from loop_desktop.cli import main

sys.exit(main())
