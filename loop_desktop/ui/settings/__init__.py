"""Feature: the settings page. Every change applies at once."""
