"""The open chats: each owns its backend and its conversation."""
