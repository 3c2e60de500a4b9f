"""Saved conversations, read but never written: one module per format, registered in `formats`."""
