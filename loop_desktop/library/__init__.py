"""Every chat on this computer: found, indexed, searched, and marked by the user. Start at `library.Library`."""
