"""Drives any agent that speaks the Agent Client Protocol, and keeps a journal of what it said."""
