"""Reaching another machine's shell, and putting our core there."""
