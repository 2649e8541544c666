"""The one error that Fogcast raises for input it cannot use."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class FogcastError(ValueError):
    """Bad input. The message is written for the user; `field` is the dotted path to the fault, where there is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


def fault(field: str, problem: object) -> FogcastError:
    """The error for a bad value in `field`."""
    return FogcastError(f"{field}: {problem}", field)


def unknown(what: str, name: object, choices: Iterable[str], field: str | None = None) -> FogcastError:
    """The error for a name that is not among `choices`."""
    known = list(choices)
    close = get_close_matches(str(name)[:80], known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known[:20]) or 'nothing'}"
    return FogcastError(f"unknown {what} {str(name)[:80]!r}; {hint}", field)


def require_within(field: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:  # NaN fails too
        raise fault(field, f"{value} is not from {least} to {most}")


def require_length(field: str, value: Collection, least: int, most: int) -> None:
    if not least <= len(value) <= most:
        raise fault(field, f"its length is {len(value)}, not from {least} to {most}")
