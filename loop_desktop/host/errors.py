"""The one kind of exception that is meant for people."""


class UserError(Exception):
    """A failure whose text is a translated sentence that names the cause, shown as it is."""


def reason(error: OSError) -> str:
    """Return the system's words for a failure, without the number and path that `str` adds."""
    return error.strerror or str(error)
