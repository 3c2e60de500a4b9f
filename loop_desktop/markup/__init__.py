"""Markdown to flat, sanitized blocks, and colours for code."""
