"""Feature: the list of every chat, and the search through them."""
