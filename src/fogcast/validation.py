"""Pydantic's complaints as Fogcast's errors."""

from pydantic import ValidationError

from fogcast.errors import FogcastError

UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")


def invalid(error: ValidationError, source: object = None) -> FogcastError:
    """The first complaint as one line."""
    # A misspelt key also shows as a missing one; the misspelling is the more useful to report.
    complaint = min(error.errors(), key=lambda complaint: complaint["type"] not in UNKNOWN_KEY)
    path = [str(part) for part in complaint["loc"]]
    reason = "unknown key" if complaint["type"] in UNKNOWN_KEY else complaint["msg"].removeprefix("Value error, ")
    ours = complaint.get("ctx", {}).get("error")
    if isinstance(ours, FogcastError) and ours.field:
        path.append(ours.field)
        reason = reason.removeprefix(f"{ours.field}: ")
    field = ".".join(path)
    return FogcastError(": ".join(str(part) for part in (source, field, reason) if part), field or None)
