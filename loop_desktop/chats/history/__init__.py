"""Finding the turn that broke a check, among all the checkpoints of a folder."""
