"""Where a player likes to stand, how that differs from other players, and how predictable it is."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import betainc, stdtr

from fogcast.render.names import place_name, plural
from fogcast.workflows.scouting.plays import Play, Seat, spread

MOST_POSTS = 8
MOST_UNUSUAL = 4  # posts that are told as differences
LEAST_GAMES = 3  # with fewer, nothing is called a difference
UNLIKELY = 0.05  # a difference is told if chance would give one so large less often than this
NEAR = 1  # hexes; two games agree on a piece if it is this close in both
PREDICTABLE = 0.6  # the share of pieces on which two games agree
HABIT = 0.08  # how much better a player's own games must agree than other players' do
MOST_COMPARED = 24  # games, for predictability


def _posts_of(seat: Seat, play: Play) -> dict[int, str]:
    """The hexes on which pieces ended a move, from the opening's last on; each with the kind that was there first."""
    posts: dict[int, str] = {}
    later = slice(seat.opening - 1, None)
    for ends, riding in zip(play.ends[later].tolist(), play.riding[later].tolist()):
        for piece, hex, rides in zip(seat.pieces, ends, riding):
            if hex >= 0 and not rides and piece.movement:
                posts.setdefault(hex, piece.kind)
    return posts


class Posts:
    def __init__(self, seat: Seat, plays: Sequence[Play], others: Sequence[Play]) -> None:
        self.seat, self.games, self.other_games = seat, len(plays), len(others)
        self.by_game = {play.id: _posts_of(seat, play) for play in plays}
        self.counts = Counter(hex for posts in self.by_game.values() for hex in posts)
        self.other_counts = Counter(hex for play in others for hex in _posts_of(seat, play))

    def _usual(self, hex: int) -> float:
        """The share of other players' games that use a hex; never quite 0 or 1."""
        return (self.other_counts[hex] + 0.5) / (self.other_games + 1)

    def favourites(self) -> list[dict[str, Any]]:
        """The most used; of those used equally often, the ones that other players use least."""
        hexes = sorted(self.counts, key=lambda hex: (-self.counts[hex], self.other_counts[hex], hex))
        return [self._post(hex) for hex in hexes[:MOST_POSTS] if self.counts[hex] >= min(self.games, 2)]

    def _post(self, hex: int) -> dict[str, Any]:
        kinds = {game: posts[hex] for game, posts in self.by_game.items() if hex in posts}
        return {
            "hex": self.seat.board.unflat(hex),
            "count": len(kinds),
            "share": len(kinds) / self.games,
            "others_share": self.other_counts[hex] / self.other_games if self.other_games else None,
            "kinds": [kind for kind, _ in Counter(kinds.values()).most_common()],
            "games": list(kinds),
        }

    def _by_chance(self, hex: int) -> float:
        """How often a player like the others would be at least this far from their share, in this direction."""
        count, usual = self.counts[hex], self._usual(hex)
        if count / self.games > usual:
            return float(betainc(count, self.games - count + 1, usual))
        return float(betainc(self.games - count, count + 1, 1 - usual))

    def differences(self) -> list[dict[str, Any]]:
        """Every hex in use is a chance to find something, so the bar is as many times higher."""
        if min(self.games, self.other_games) < LEAST_GAMES:
            return []
        unusual = [hex for hex in {*self.counts, *self.other_counts} if self.counts[hex] != 1]
        unusual = [hex for hex in unusual if self._by_chance(hex) * len(self.counts) < UNLIKELY]
        found = []
        for hex in sorted(unusual, key=lambda hex: (self._by_chance(hex), hex))[:MOST_UNUSUAL]:
            share, usual = self.counts[hex] / self.games, self.other_counts[hex] / self.other_games
            text = (
                f"{'Favours' if share > usual else 'Avoids'} {place_name(self.seat.scenario, hex)}: "
                f"{self.counts[hex]} of {plural(self.games, 'game')}, against {usual:.0%} of others'."
            )
            place = self.seat.board.unflat(hex)
            found.append({"what": "post", "hex": place, "player": share, "others": usual, "text": text})
        return found


def _after_opening(seat: Seat, play: Play) -> np.ndarray:
    """The flat hexes of the pieces that are on their own."""
    ends = play.ends[seat.opening - 1]
    return ends[(ends >= 0) & ~play.riding[seat.opening - 1]]


def _advance(seat: Seat, play: Play) -> float | None:
    hexes, goals = _after_opening(seat, play), seat.scenario.objective_hexes
    return float(seat.board.distance(hexes[:, None], goals).min(axis=1).mean()) if len(hexes) and goals else None


def _spread(seat: Seat, play: Play) -> float | None:
    hexes = _after_opening(seat, play)
    pairs = len(hexes) * (len(hexes) - 1)
    return float(seat.board.distance(hexes[:, None], hexes).sum() / pairs) if pairs else None


def _restlessness(seat: Seat, play: Play) -> float | None:
    ends = play.ends[seat.opening - 1 :]
    free = (ends[1:] >= 0) & (ends[:-1] >= 0) & ~play.riding[seat.opening :]
    return float(100 * (ends[1:] != ends[:-1])[free].mean()) if free.any() else None


def _shots(seat: Seat, play: Play) -> float | None:
    return play.shots


# name -> its measure in one play, its unit, and how to say that the player has less of it than others, or more
TRAITS: dict[str, tuple[Callable[[Seat, Play], float | None], str, str, str]] = {
    "advance": (_advance, " hexes from an objective after the opening", "Comes on fast", "Hangs back"),
    "spread": (_spread, " hexes between pieces after the opening", "Keeps together", "Spreads out"),
    "restlessness": (_restlessness, "% of pieces move in a later stage", "Sits tight", "Keeps moving"),
    "shots": (_shots, " shots a game", "Holds fire", "Fires often"),
}


def traits(seat: Seat, plays: Sequence[Play], others: Sequence[Play]) -> list[dict[str, Any]]:
    """Whether one `differs` beyond chance goes by Student's t, with the spread of both groups pooled."""
    found = []
    for name, (measure, unit, less, more) in TRAITS.items():
        ours, theirs = (np.array([measure(seat, play) for play in group], float) for group in (plays, others))
        ours, theirs = ours[~np.isnan(ours)], theirs[~np.isnan(theirs)]
        if min(len(ours), len(theirs)) < LEAST_GAMES:
            continue
        freedom, gap = len(ours) + len(theirs) - 2, ours.mean() - theirs.mean()
        variance = (ours.var() * len(ours) + theirs.var() * len(theirs)) / freedom
        error = np.sqrt(variance * (1 / len(ours) + 1 / len(theirs))) + 1e-9
        differs = bool(2 * stdtr(freedom, -abs(gap) / error) < UNLIKELY)
        verdict = (more if gap > 0 else less) if differs else "Within chance"
        text = f"{verdict}: {ours.mean():.1f}{unit}, against {theirs.mean():.1f} for others."
        means = {"player": float(ours.mean()), "others": float(theirs.mean())}
        found.append({"what": name, **means, "differs": differs, "text": text})
    return found


def _agreement(seat: Seat, first: Sequence[Play], second: Sequence[Play], moves: slice) -> float | None:
    """Over all pairs of different games, and those `moves`: how often a piece has a twin near it in the other game."""
    near = compared = 0
    for play in first:
        if rest := [each for each in second if each is not play]:
            gaps = seat.gaps([play], rest, moves)
            near, compared = near + int((gaps <= NEAR).sum()), compared + int(np.isfinite(gaps).sum())
    return near / compared if compared else None


def _verdict(own: float, baseline: float | None) -> str:
    if own >= PREDICTABLE:
        return "predictable"
    if baseline is None:
        return "varied"
    return "has habits" if own >= baseline + HABIT else "no habits of their own"


def predictability(seat: Seat, plays: Sequence[Play], others: Sequence[Play]) -> dict[str, Any]:
    """How well one of the player's games foretells another, and how well another player's game would."""
    plays, others = spread(plays, MOST_COMPARED), spread(others, 3 * MOST_COMPARED)
    found: dict[str, Any] = {}
    sentences = []
    for phase, moves in (("opening", slice(seat.opening)), ("later", slice(seat.opening, None))):
        own, baseline = _agreement(seat, plays, plays, moves), _agreement(seat, plays, others, moves)
        found[phase] = {"own_games": own, "others_games": baseline}
        if own is not None:
            by_others = "" if baseline is None else f" (another player's game: {baseline:.0%})"
            sentences.append(f"{phase.capitalize()}: {_verdict(own, baseline)}, {own:.0%}{by_others}.")
    meaning = "That is how often one of their games tells, to within a hex, where a piece ends a move in another."
    found["text"] = "\n".join([*sentences, meaning]) if sentences else "It takes two games to tell."
    return found
