"""All that a window or a script may ask of a machine, and the process that serves it."""
