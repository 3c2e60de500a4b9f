"""A client of a running `loop web`, over HTTP and server-sent events."""
