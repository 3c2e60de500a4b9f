"""What the library answers: usage, which chats changed a file, and the kept copies."""
