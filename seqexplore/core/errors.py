"""The project's exceptions. Every message names the place and the remedy."""

from numbers import Integral


class InputError(ValueError):
    """Data, a parameter or a file that cannot be used as given.

    The message names the place and the remedy. It is a kind of `ValueError`.

    Examples
    --------
    >>> try:
    ...     sx.Protocol(k=1)
    ... except sx.InputError as error:
    ...     print(error)
    The protocol's k is 1. Use a whole number from 2 to 100.
    """


class LimitError(InputError):
    """Input past a stated limit, or work that would not fit in memory."""


class DownloadError(InputError):
    """A named dataset could not be fetched or failed its check."""


class StoreError(InputError):
    """Results could not be read or written."""


class DrawingError(InputError):
    """A chart could not be turned into a picture."""


class Cancelled(Exception):
    """Raised inside a fit that nobody wants any more."""


def require_in(value: object, allowed: range, name: str) -> None:
    """For the number of a step, a sequence or a position."""
    if not isinstance(value, Integral) or int(value) not in allowed:
        raise InputError(f"There is no {name} {value!r}. Use {allowed.start:,} to {allowed.stop - 1:,}.")
