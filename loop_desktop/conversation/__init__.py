"""What a conversation is, the events that change it, and the one reducer. Times are Unix milliseconds."""
