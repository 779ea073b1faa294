"""The exceptions that Midfill raises on purpose."""


class MidfillError(Exception):
    """Something the user can put right. The message names the cause, and is shown without a traceback."""


class Stopped(Exception):
    """The caller asked for the work to stop."""


class ModelUnavailable(MidfillError):
    """The model cannot be asked just now, whatever the request."""
