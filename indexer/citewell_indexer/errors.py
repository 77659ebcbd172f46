"""Errors that a user can act on. Each message names the cause and the remedy."""


class CitewellError(Exception):
    """An expected failure. `code` is a canonical status name, which each transport maps to its own."""

    code = "UNKNOWN"


class InvalidArgumentError(CitewellError):
    code = "INVALID_ARGUMENT"


class UnreadableError(InvalidArgumentError):
    """Content that its parser cannot turn into text."""


class MissingToolError(UnreadableError):
    """Content that could be read with a program or an extra that is not installed."""


class NotFoundError(CitewellError):
    code = "NOT_FOUND"


class AlreadyExistsError(CitewellError):
    code = "ALREADY_EXISTS"


class PermissionDeniedError(CitewellError):
    code = "PERMISSION_DENIED"


class UnauthenticatedError(CitewellError):
    code = "UNAUTHENTICATED"


class ResourceExhaustedError(CitewellError):
    code = "RESOURCE_EXHAUSTED"


class CancelledError(CitewellError):
    code = "CANCELLED"


class DeadlineExceededError(CitewellError):
    code = "DEADLINE_EXCEEDED"


class FailedPreconditionError(CitewellError):
    code = "FAILED_PRECONDITION"


class UnimplementedError(CitewellError):
    code = "UNIMPLEMENTED"


class UnavailableError(CitewellError):
    """Something that Citewell depends on is down or busy. The same call may succeed later."""

    code = "UNAVAILABLE"


class IndexGoneError(UnavailableError):
    """An index was removed while it was being read. Its successor is worth trying at once."""


class InternalError(CitewellError):
    """Stands in for a bug, so that the caller gets no traceback."""

    code = "INTERNAL"


def quoted(value: str, limit: int = 120) -> str:
    """A user's value, short enough for a message: gRPC carries those in a header of a few kilobytes."""
    return repr(value if len(value) <= limit else value[:limit] + "...")


class OutageError(UnavailableError):
    """A model's server failed, and may be back at any moment."""
