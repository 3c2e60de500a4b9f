"""Feature: the settings dialog. Every change applies at once."""
