"""The list of all chats."""
