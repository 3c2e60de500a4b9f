"""Which files a conversation may show, and the checks that come before any decoder."""
