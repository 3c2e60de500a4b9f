"""Feature: notifications and the badge."""
