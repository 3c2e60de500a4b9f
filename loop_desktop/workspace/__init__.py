"""A project's folder: the one way to run a command or read a file there."""
