"""The list of every chat, and the search through them."""
