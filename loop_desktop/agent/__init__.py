"""The built-in agent: a process of its own that speaks ACP."""
