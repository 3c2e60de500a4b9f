"""Shells on pseudo-terminals, and the emulator that both the core and the window feed with their output."""
