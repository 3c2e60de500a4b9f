"""The side that asks, and keeps replicas of the chats."""
