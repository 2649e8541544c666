"""What win chance and next action remember of a game: a few numbers for each enemy, and the present stage."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..board import Hex
from ..game import Hit, Observation, PieceState, Scenario, Side
from ..game.observation import Wound


class Enemy(NamedTuple):
    """What we have learnt of one enemy piece."""

    hex: Hex | None = None  # where it was last seen
    strength: int | None = None  # when that was last seen
    lost: int = 0  # since then, as far as we were told


class Link(NamedTuple):
    """A list that grows at its end and shares its beginning, so that copies of a game cost nothing."""

    observation: Observation
    before: "Link | None"
    length: int


MOST_LINKS = 400  # observations of one stage that are kept


class Trail(NamedTuple):
    """One side's game so far. Nothing in here is changed in place."""

    side: Side
    latest: Link | None  # the observations of the present stage
    enemies: Mapping[str, Enemy]
    holders: Sequence[Side | None] | None  # of the objectives, when we were last told

    @classmethod
    def first(cls, side: Side) -> "Trail":
        return cls(side, None, {}, None)

    def now(self, scenario: Scenario) -> Observation:
        """The latest observation or, before the first, our pieces on their starts."""
        if self.latest:
            return self.latest.observation
        pieces = scenario.rosters[self.side].pieces
        placed = [piece for piece in pieces if piece.listed and piece.arrives == 1 and piece.starts]
        return Observation(1, {piece.name: PieceState(piece.starts[0]) for piece in placed})

    def then(self, observation: Observation) -> "Trail":
        earlier = self.latest if self.latest and self.latest.observation.stage == observation.stage else None
        enemies = self.enemies
        hits, wounds = (len(earlier.observation.hits), len(earlier.observation.wounds)) if earlier else (0, 0)
        news: list[Hit | Wound] = [*observation.hits[hits:], *observation.wounds[wounds:]]
        if news or observation.seen:
            enemies = dict(enemies)
            for hit in news:
                enemy = enemies.get(hit.target, Enemy())
                enemies[hit.target] = enemy._replace(lost=enemy.lost + hit.loss)
            for name, state in observation.seen.items():
                if state.strength is None:
                    enemies[name] = enemies.get(name, Enemy())._replace(hex=state.hex)
                else:
                    enemies[name] = Enemy(state.hex, state.strength)
        if earlier and earlier.length >= MOST_LINKS:
            earlier = earlier.before  # the newest takes the place of the one before it
        kept = observation if observation.visible is None else replace(observation, visible=None)  # it can be large
        latest = Link(kept, earlier, earlier.length + 1 if earlier else 1)
        holders = self.holders if observation.objectives is None else observation.objectives
        return Trail(self.side, latest, enemies, holders)

    def this_stage(self) -> list[Observation]:
        """Oldest first."""
        observations, link = [], self.latest
        while link:
            observations.append(link.observation)
            link = link.before
        return observations[::-1]
