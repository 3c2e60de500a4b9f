"""Hooks in the agents that the user runs in a terminal: switching them on, and what they do when they are called."""
