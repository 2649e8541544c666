"""Words as people type them."""

import unicodedata


def fold(text: str) -> str:
    """The same for every letter case, width of letters and spacing of `text`."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
