"""The one shape of every error, and the one place where faults become statuses."""

import logging
import traceback
from typing import Any

from starlette.exceptions import HTTPException

from dst.errors import FieldError

RETRY_AFTER_S = 1

logger = logging.getLogger("ray.serve")


class Overloaded(HTTPException):
    def __init__(self) -> None:
        message = "The server has more work than it can take. Try again after the seconds in Retry-After."
        super().__init__(429, message, {"Retry-After": str(RETRY_AFTER_S)})


def describe(error: Exception) -> tuple[int, dict[str, Any]]:
    """The status and body that report `error`."""
    field = None
    if isinstance(error, FieldError):
        status, field, message = 422, error.field, error.problem
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        field = {400: "body", 401: "Authorization", 408: "body", 413: "body"}.get(status)
    else:
        # An exception's message may quote the user, so only its type and place are logged.
        logger.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        status, message = 500, "The server failed on this request. Its log says where."
    return status, {"error": {"field": field, "message": message}}
