"""Loop Desktop. The command line is the public surface; these modules are not."""

__version__ = "0.3.0"
