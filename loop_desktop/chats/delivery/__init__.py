"""A chat's second opinions, commits, pushes and pull request."""
