"""The base of every error that a user can fix."""


class UserError(Exception):
    """The message names the cause in one line, and holds no password. `cli/failures.py` prints it and exits with 2."""


def cause_of(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
