"""The errors that TrajLab raises on purpose. Their text names the cause and the remedy."""


class TrajLabError(Exception):
    """Something the user can put right."""


class InputError(TrajLabError, ValueError):
    """The data or a setting cannot be used as it is."""


class LimitError(TrajLabError):
    """The job is past a stated limit, or past what this machine has."""


class DiskError(LimitError):
    """The job's temporary files could not be written, whichever input was at hand."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work."""
