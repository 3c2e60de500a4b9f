"""The table of requests, by subject. Each module also names the plain data that its requests take and give."""
