"""Adding and removing machines, telling of their links, and forwarding their ports."""
