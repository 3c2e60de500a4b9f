"""A whole chat as PDF or PNG."""
