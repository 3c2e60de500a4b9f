"""Windows that show one thing from a chat at full size."""
