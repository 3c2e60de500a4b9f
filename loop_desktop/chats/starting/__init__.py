"""What can be chosen before an agent has started."""
