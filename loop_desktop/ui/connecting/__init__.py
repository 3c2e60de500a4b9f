"""Connecting to another machine with the user at hand, and choosing among its files."""
