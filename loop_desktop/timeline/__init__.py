"""A conversation as keyed rows with their text and heights, and the rules for scrolling through them."""
