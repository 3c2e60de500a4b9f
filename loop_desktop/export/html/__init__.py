"""A chat as one HTML page that needs nothing else, and runs and fetches nothing."""
