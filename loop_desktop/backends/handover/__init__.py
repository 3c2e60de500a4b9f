"""What an agent is told of a chat that it did not take part in. No model is asked."""
