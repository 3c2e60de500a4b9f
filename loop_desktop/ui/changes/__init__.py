"""The Changes panel, and undoing from a turn's card."""
