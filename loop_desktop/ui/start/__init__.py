"""Feature: beginning a chat."""
