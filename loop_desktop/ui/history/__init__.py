"""A project's History, the search for the turn that broke a check, and the offer of hooks on a terminal chat."""
