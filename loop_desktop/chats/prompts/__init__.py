"""What the user has written, from the draft to the start of its turn."""
