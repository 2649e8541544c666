"""Random numbers with no state: each is a function of a seed and of what it is for.

So a game is the same alone or in a batch, and two lines of play from one position meet the same luck.
"""

from hashlib import blake2b

SPAN = 2**64
MASK = SPAN - 1
TURN, PLACE, OPPORTUNITY, SHOT = PURPOSES = range(4)


def seed_from(key: object) -> int:
    """64 bits from a number or a text."""
    return int.from_bytes(blake2b(str(key).encode(), digest_size=8).digest(), "little")


def mixed(seed: int, key: int) -> int:
    """64 bits: output number `key` of the SplitMix64 generator that starts at `seed`."""
    bits = (seed + (key + 1) * 0x9E3779B97F4A7C15) & MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
    return bits ^ bits >> 31
