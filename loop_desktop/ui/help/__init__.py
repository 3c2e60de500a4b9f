"""Feature: the commands of the Help menu."""
