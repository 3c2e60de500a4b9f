"""The process that has a window: starting, being the only one, and surviving faults."""
