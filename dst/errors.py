"""The error that users see: it names the bad value, where it is, and the fix."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class DstError(Exception):
    """A fault in what the user supplied. Commands print it without a traceback."""


class FieldError(DstError):
    """A fault in one field of a request, such as `messages.2.content`."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(field, problem)
        self.field, self.problem = field, problem

    def __str__(self) -> str:
        return f"{self.field}: {self.problem}"


def explain(error: "ValidationError", where: str) -> DstError:
    """Turn pydantic's findings about the file or option `where` into one message."""
    problems = [
        f"{'.'.join(map(str, problem['loc'])) or 'top level'}: "
        + ("unknown key; check its spelling or remove it" if problem["type"] == "extra_forbidden" else problem["msg"])
        for problem in error.errors()
    ]
    return DstError(f"{where}: {'; '.join(problems)}")
