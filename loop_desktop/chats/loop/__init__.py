"""The chats of Loop servers."""
