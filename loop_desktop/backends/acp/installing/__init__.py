"""Setting agents up in our data folder, from npm, PyPI or an archive."""
