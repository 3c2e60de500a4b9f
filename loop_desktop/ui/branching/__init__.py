"""Editing a prompt, trying a turn again, branching, and handing a chat to another agent."""
