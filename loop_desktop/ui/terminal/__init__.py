"""The terminal pane under a chat, and a project's saved commands."""
