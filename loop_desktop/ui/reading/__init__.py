"""Ways around a long chat: find, the outline, and the sheets that list commands."""
