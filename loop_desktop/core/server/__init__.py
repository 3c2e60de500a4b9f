"""The side that has the chats."""
