"""Errors whose message is meant for the user: they are shown without a traceback."""

NOTHING_FITTED = "Nothing is fitted yet. Ingest records, then run `topicloom tick --flush`."


class TopicloomError(Exception):
    """The work could not be done; the message names the cause."""


class UsageError(TopicloomError, ValueError):
    """An argument or a setting is wrong."""


class NotFoundError(TopicloomError, LookupError):
    """The store holds nothing under that name."""


class BusyError(TopicloomError):
    """Others are using what this needs; the same request may succeed later."""
