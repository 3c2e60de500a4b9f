"""One layout for each kind of row, registered in `registry`."""
