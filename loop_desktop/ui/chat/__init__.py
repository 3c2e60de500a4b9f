"""The pages that the window shows: a chat, or the welcome."""
