"""The scrolling list of a conversation’s rows."""
