"""A conversation written out, from the same rows as the window."""
