"""Checkpoints, their diffs, undo, staging and commits. All of it may block, so the window calls it in a thread."""
