"""The one error that Fogcast raises for input it cannot use."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError


class FogcastError(ValueError):
    """Bad input. The message is written for the user; `field` is the dotted path to the fault, where there is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


def unknown(what: str, name: object, choices: Iterable[str], field: str | None = None) -> FogcastError:
    """The error for a name that is not among `choices`."""
    known = list(choices)
    close = get_close_matches(str(name)[:80], known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known[:20]) or 'nothing'}"
    return FogcastError(f"unknown {what} {str(name)[:80]!r}; {hint}", field)


def invalid(error: ValidationError, source: object = None) -> FogcastError:
    """Pydantic's first complaint as one line."""
    # A misspelt key also shows as a missing one; the misspelling is the more useful to report.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    field = ".".join(str(part) for part in fault["loc"])
    reason = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
    return FogcastError(": ".join(str(part) for part in (source, field, reason) if part), field or None)
