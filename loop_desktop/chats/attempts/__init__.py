"""Several agents on one prompt: starting them, judging their work, and keeping one of them."""
