"""What may have happened to each enemy piece between two observations."""

from collections.abc import Iterator, Mapping

import numpy as np

from .estimate import Estimate
from .knowledge import Knowledge
from .losses import Outcome

# Weights against nothing having happened. They need only rank the explanations: the score rules out most.
DIED_IN_SIGHT = 0.5  # a piece that was in sight a moment ago, and is not now
HIT_LATELY_SEEN = 0.01
HIT_UNSEEN = 0.001
SPLIT_NOT_HIT = 0.3  # a piece that we see weaker than it was
ANOTHER_CARRIER = 0.05  # the chance that a piece rides in, or depends on, a carrier that is not its usual one
NEW_CARRIER = 0.5  # the same for a carrier with a new name, which may be part of its usual one
MOST_FOLLOWERS = 7  # whose fates are weighed with a carrier's, in every combination
FEW_FOLLOWERS = 3  # the same, where nothing points to that carrier


class Casualties:
    """`alive` and `strength` [pieces] are as they were `before`; `told` is piece -> the loss that we know it took."""

    def __init__(
        self,
        before: Knowledge,
        now: Knowledge,
        prior: Estimate,
        alive: np.ndarray,
        strength: np.ndarray,
        told: Mapping[int, float],
    ) -> None:
        self.before, self.now, self.prior = before, now, prior
        self.alive, self.strength, self.told = alive, strength, told
        self.scenario, self.enemy = now.perspective.scenario, now.perspective.enemy
        self.in_play: list[int] = np.flatnonzero(alive).tolist()

    def cases(self) -> list[list[Outcome]]:
        """For each piece in play, all that may have happened to it."""
        return [list(self._outcomes(piece)) for piece in self.in_play]

    def _outcomes(self, piece: int) -> Iterator[Outcome]:
        for loss, weight in self._own_losses(piece).items():
            if not loss:
                yield Outcome(weight, {})
                continue
            outcomes = [Outcome(weight, {piece: loss})]
            most = MOST_FOLLOWERS if weight > HIT_LATELY_SEEN else FEW_FOLLOWERS
            for follower, chance, its_loss in self._followers(piece, loss)[:most]:
                spared = [Outcome(each.weight * (1 - chance), each.losses) for each in outcomes]
                hit = [Outcome(each.weight * chance, {**each.losses, follower: its_loss}) for each in outcomes]
                outcomes = spared + hit
            yield from outcomes

    def _own_losses(self, piece: int) -> dict[float, float]:
        """loss -> its weight"""
        strength = float(self.strength[piece])
        if piece in self.told:
            return {min(self.told[piece], strength): 1}
        if piece in self.now.seen:
            shown = self.now.last[piece].state.strength or strength
            if shown >= strength - 0.5:
                return {0: 1}
            return dict.fromkeys(range(round(strength - shown)), SPLIT_NOT_HIT) | {strength - shown: 1}
        if not self.enemy.pieces[piece].value:
            return {0: 1}
        last = self.now.last.get(piece)
        hit = HIT_LATELY_SEEN if last and last.stage >= self.now.stage - 1 else HIT_UNSEEN
        death = DIED_IN_SIGHT if piece in self.before.seen else hit
        alive = float(self.alive[piece])
        return dict.fromkeys(range(1, round(strength)), hit * alive) | {0: 1, strength: death * alive}

    def _followers(self, carrier: int, loss: float) -> list[tuple[int, float, float]]:
        """The hidden pieces that may share `carrier`'s `loss`, the likeliest first: piece, chance, and its own loss."""
        pieces, dies = self.enemy.pieces, loss >= self.strength[carrier]
        followers = []
        for piece in self.in_play:
            its_carriers = self.enemy.carriers[piece]
            can_ride = any(pieces[each].kind == pieces[carrier].kind for each in its_carriers)
            if not can_ride or not pieces[piece].value or piece in self.now.seen or piece in self.told:
                continue
            is_tethered = dies and pieces[piece].kind in self.scenario.tethered
            ride = self.prior.rides.get(piece)
            if is_tethered and its_carriers[0] == carrier:
                chance = 0.99
            elif not (pieces[carrier].listed and pieces[piece].listed):
                chance = NEW_CARRIER
            elif ride and ride.carrier == carrier:
                chance = min(max(self.prior.aboard(piece), ANOTHER_CARRIER), 1 - ANOTHER_CARRIER)
            else:
                chance = ANOTHER_CARRIER
            # A name from the roster stands for all that has split from it, of which a new carrier holds only some.
            loses_all = is_tethered or (dies and pieces[carrier].listed)
            strength = float(self.strength[piece])
            followers.append((piece, chance * float(self.alive[piece]), strength if loses_all else min(loss, strength)))
        return sorted(followers, key=lambda follower: -follower[1])
