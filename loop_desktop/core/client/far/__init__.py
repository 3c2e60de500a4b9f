"""A client's way to the cores of other machines."""
