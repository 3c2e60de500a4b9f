"""Going on from a turn in a new chat, with the same agent or another. The source is never changed."""
