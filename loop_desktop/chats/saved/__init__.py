"""Chats that an agent saved on its own."""
