"""The project's exceptions. Every message names the place and the remedy."""


class InputError(ValueError):
    """Data, a parameter or a file that cannot be used as given."""


class LimitError(InputError):
    """Input past a stated limit, or work that would not fit in memory."""


class DownloadError(InputError):
    """A named dataset could not be fetched or failed its check."""


class StoreError(InputError):
    """Results could not be read or written."""


class Cancelled(Exception):
    """Raised inside a fit that nobody wants any more."""
